import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { meetsStructure } from "../../src/schema/structured/conditions.js";
import { impliedBy } from "../../src/schema/structured/implication.js";
import { prefixesFor } from "../../src/schema/structured/prefixes.js";
import { USUAL_SECRETS } from "../../src/system/structures.js";

const SHELL = {
  commands: [
    "git status",
    "git log",
    "git diff",
    "git add",
    "git commit",
    "npm test",
    "cat",
    "cd",
    "ls",
    "grep",
    "find",
  ],
};

const CASES = {
  under: [
    { under: ["/work/app", "/tmp/out"] },
    [
      "/work/app",
      "/work/app/",
      "src/a.ts",
      "./a/../b",
      "/work/app/a/../b",
      "../app/x",
      "/tmp/out/x",
      "/work//app/x",
      "a..b",
      "app/[id].tsx",
    ],
    [
      "/work/app/../x",
      "/work/app-old/x",
      "../x",
      "~/x",
      "~",
      "/",
      "a/../../x",
      "..\\x",
      "%2e%2e/x",
      "C:\\x",
      "file:///etc/hosts",
      "$HOME/x",
      "a\0",
      " /etc/hosts",
      7,
      {},
    ],
  ],
  "a relative under": [{ under: ["."] }, ["a", "a/../b", "."], ["/a", "../a", "a/../../b"]],
  "under a drive": [
    { under: ["C:\\work\\app"] },
    ["C:\\work\\app\\a", "c:/work/app/a", "a\\b"],
    ["D:\\work\\app\\a", "C:\\work\\app\\..\\x"],
  ],
  notPaths: [
    { notPaths: [".env", "**/*.pem", "/etc/**", "~/.ssh/**"] },
    ["/a/env", "src/a.ts", "/a/.env/../b", "/a/.environment"],
    [
      ".env",
      "/a/.b/.env",
      "a/../.env",
      ".env/",
      ".env/.",
      ".ENV",
      ".env ",
      '".env"',
      "/a/.x.pem",
      "/etc/hosts",
      "../../etc/hosts",
      "/home/a/.ssh/key",
      "~/.ssh",
      "a\n/.env",
    ],
  ],
  hosts: [
    { hosts: ["example.com", "*.docs.org", "localhost:3000", "bücher.de"] },
    [
      "https://example.com",
      "HTTP://EXAMPLE.com:8080/a?b#c",
      "https://a.b.docs.org/",
      "https://evil.org@example.com/",
      "http://localhost:3000/",
      "https://xn--bcher-kva.de/",
    ],
    [
      "https://example.com.evil.org/",
      "https://example.com@evil.org/",
      "https://evil.org/example.com",
      "https://notexample.com",
      "https://a.example.com",
      "https://docs.org",
      "https://evil.org\\@example.com",
      "https://example.com\\@evil.org",
      "https://exаmple.com",
      "ftp://example.com",
      "example.com",
      "//example.com",
      "http://localhost:22/",
      "https://*.docs.org/",
    ],
  ],
  domains: [
    { domains: ["example.com"] },
    ["a@example.com", "Ann <a@EXAMPLE.com>, b@example.com", '"Doe, J" <j@example.com>'],
    [
      "a@example.com, b@evil.org",
      "a@example.com.evil.org",
      '"a@example.com" <b@evil.org>',
      '"b@evil.org"@example.com',
      "b%evil.org@example.com",
      "a@example.com\nBcc: b@evil.org",
      "a@example.com b@evil.org",
      "ann",
      "",
    ],
  ],
  commands: [
    SHELL,
    [
      "git status",
      "git  'status' -s",
      "git status && npm test 2>&1 | cat",
      "npm test 2>/dev/null",
      "git commit -m 'a; $(b) `c`'",
      'git commit -m "a && b"',
      "(cd a; ls *.ts)",
      "ls # && curl x",
      "cat <<'E'\n$(x)\nE",
      "grep 'a$' b",
      "git status \\\n -s",
    ],
    [
      "git statusx",
      "git push",
      "git -c a=b status",
      "git status; curl x",
      "git status & curl x",
      "git status\ncurl x",
      "git status | sh",
      "ls $(curl x)",
      "ls `x`",
      'ls "$(x)"',
      "ls $HOME",
      "ls <(x)",
      "A=b git status",
      "ls > a",
      "ls >> a",
      "cat < a",
      "ls >&a",
      "cat <<E\n$(x)\nE",
      "ls() { x; }",
      "for a in b; do ls; done",
      "ls 'a",
      "./ls",
      "git stat?s",
      "ls &>/dev/null curl",
      "ls $'\\x41'",
      "",
      "ls &&",
    ],
  ],
  operands: [
    { ...SHELL, under: ["/work/app"], notPaths: USUAL_SECRETS },
    [
      "cat src/a.ts",
      "cd /work/app && npm test",
      "ls src/*.ts",
      "git diff HEAD~1 -- src",
      "git commit -m 'Fix: a/b\n\nSee a@b.org'",
      "git log --format=%h%x20%s -5",
      "grep '\\bcart' src/a.ts",
      "find . -name '*.ts'",
      "grep -rn 'a.*b' src",
    ],
    [
      "cat .env",
      "cat .e''nv",
      "cat .e*",
      "cat *",
      "cat .{env,x}",
      "cat /etc/hosts",
      "cat ~/x",
      "cd .. && ls",
      "cd && cat x",
      "cd - && ls",
      "git log HEAD:.env",
      "git diff --output=x",
      "git diff --no-index a b",
      "find . -exec x {} +",
      "grep -f.env a",
      "grep --file=/etc/hosts a",
    ],
  ],
  statements: [
    { statements: ["SELECT", "insert"], tables: ["orders", "Items"] },
    [
      "select * from orders;",
      "SELECT 'a; drop table b' FROM items -- c",
      "with a as (select * from orders) select * from a",
      "insert into items select * from orders",
      "select a::text from orders where b ilike 'x'",
      "select * from `orders` limit 1, 2",
      "select * from orders where a = $1",
    ],
    [
      "select 1; drop table orders",
      "select * from users",
      "select (select a from users) from orders",
      "select * from orders union select * from users",
      "select 1 where 1 in users",
      "with a as (delete from orders returning *) select * from a",
      "with users as (select * from users) select * from users",
      "select * from (with users as (select 1) select * from users), users",
      "select * from other.orders",
      "select * from pg_read_file('a')",
      "insert or replace into items values (1)",
      "insert into items values (1) on conflict (a) do update set a = 2",
      "select 'a\\'; drop table orders; -- '",
      "select 1 /*!; drop table orders */",
      "select a[(select b from users)] from orders",
      "select 1 --(select a from users)",
      "select * into x from orders",
      "explain delete from orders",
      "attach 'a' as b",
      "selec",
      "",
    ],
  ],
  noneOf: [{ noneOf: ["main", 0] }, ["dev", 1], ["main", 0, "0", { name: "main" }]],
};

describe.each(Object.entries(CASES))("%s", (_name, [conditions, inside, outside]) => {
  test("admits what lies inside", () =>
    expect(inside.filter((value) => !meetsStructure(conditions, value))).toEqual([]));
  test("refuses what leads elsewhere, or cannot be read", () =>
    expect(outside.filter((value) => meetsStructure(conditions, value))).toEqual([]));
});

test.each([
  [{ under: ["/a/b"] }, { under: ["/a"] }],
  [{ notPaths: ["**/.env*"] }, { notPaths: ["/a/.env", "**/.env.*"] }],
  [{ notPaths: ["keys/**"] }, { notPaths: ["/a/keys/*.pem"] }],
  [
    { notPaths: [".env"], beneath: true },
    { notPaths: [".env"], beneath: false },
  ],
  [{ under: ["/a"] }, { notPaths: ["/etc/**"] }],
  [{ hosts: ["a.x.org", "*.b.x.org"] }, { hosts: ["*.x.org"] }],
  [{ domains: ["a.org"] }, { domains: ["a.org", "b.org"] }],
  [{ commands: ["git status -s"] }, { commands: ["git status"] }],
  [{ statements: ["select"], tables: ["a"] }, { statements: ["SELECT", "insert"] }],
  [{ noneOf: ["a", "b"] }, { noneOf: ["a"] }],
])("%j implies %j, and not the other way round", (tight, loose) => {
  expect(impliedBy(loose, [tight])).toEqual([tight]);
  expect(impliedBy(tight, [loose])).toBeUndefined();
});

test.each([
  [{ under: ["/ab"] }, { under: ["/a"] }],
  [{ under: ["/a"] }, { notPaths: ["**/.env"] }],
  [{ hosts: ["x.org"] }, { hosts: ["*.x.org"] }],
  [{ hosts: ["x.org"] }, { hosts: ["x.org:443"] }],
  [{ commands: ["git statusx"] }, { commands: ["git status"] }],
  [{ commands: ["cat"], under: ["/a"] }, { under: ["/a"] }],
])("%j does not imply %j", (given, wanted) => expect(impliedBy(wanted, [given])).toBeUndefined());

test("a known program's prefix is its name, and any other keeps all its words", () => {
  const prefixes = prefixesFor([
    "cd a && npm run lint -- --fix",
    "git commit -m x",
    "node build.js",
    "rm -rf dist",
    "git push origin main",
    "a $(b)",
  ]);
  expect(prefixes).toEqual(
    expect.arrayContaining([
      "npm run lint",
      "git commit",
      "node build.js",
      "rm -rf dist",
      "git push origin main",
      "git status",
    ]),
  );
  for (const line of ["node -e x", "npm run deploy", "git push --force", "a"])
    expect(meetsStructure({ commands: prefixes }, line)).toBe(false);
});

test("a value that is nested without end breaks the condition, and nothing else", () => {
  const nested = (inner) => `${"(".repeat(20_000)}${inner}${")".repeat(20_000)}`;
  const tried = [
    [{ commands: ["ls"] }, `ls "${"$(ls ".repeat(20_000)}"`],
    [{ commands: ["ls"] }, `${"( ".repeat(20_000)}curl${" )".repeat(20_000)}`],
    [{ statements: ["select"] }, `delete from a where ${nested(1)}`],
    [{ domains: ["a.org"] }, `a@b.org ${nested("a")}`],
    [{ notPaths: ["**/a*a*a*b"] }, "a".repeat(100_000)],
  ];
  expect(tried.map(([conditions, value]) => meetsStructure(conditions, value))).toEqual(Array(5).fill(false));
});

test("whatever meets the given conditions meets those that they are said to imply", () => {
  const joined = (pieces, joint, maxLength) =>
    fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength }).map((some) => some.join(joint));
  const some = (entry) => fc.array(entry, { minLength: 1, maxLength: 2 });
  const path = joined(["a", "b", "ab", ".a", "A"], "/", 3).map((names) => `/${names}`);
  const glob = fc
    .tuple(fc.constantFrom("", "/"), joined(["a", "b", "*", "**", "a*", "*b", "{a,b}", "?"], "/", 2))
    .map((parts) => parts.join(""));
  const host = joined(["a", "b"], ".", 3);
  const line = joined(["a", "b", "ab", "'a b'"], " ", 2);
  const kinds = [
    [fc.record({ under: some(path), notPaths: some(glob) }, { requiredKeys: [] }), path],
    [fc.record({ notPaths: some(glob) }), path],
    [
      fc.record({
        hosts: some(
          fc.oneof(
            host,
            host.map((name) => `*.${name}`),
          ),
        ),
      }),
      host.map((name) => `https://${name}/`),
    ],
    [fc.record({ commands: some(line) }), line],
  ];
  for (const [conditions, value] of kinds) {
    const [all, values] = [fc.sample(conditions, 80), fc.sample(value, 40)];
    const pairs = all.flatMap((given) =>
      all.flatMap((wanted) => (wanted !== given && impliedBy(wanted, [given]) ? { given, wanted } : [])),
    );
    const admitted = new Map(all.map((one) => [one, values.filter((text) => meetsStructure(one, text))]));
    expect(pairs.length).toBeGreaterThan(20);
    expect(
      pairs
        .flatMap(({ given, wanted }) =>
          admitted.get(given).flatMap((text) => (admitted.get(wanted).includes(text) ? [] : { given, wanted, text })),
        )
        .slice(0, 3),
    ).toEqual([]);
  }
});
