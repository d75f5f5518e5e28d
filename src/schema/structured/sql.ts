import { memoize, unique } from "../../support/collections.js";
import { library, unlessTooDeep } from "./libraries.js";

/** In lower case. A function that stands where a table does counts as one. */
export type SqlUse = { verbs: string[]; tables: string[] };

export const SQL_VERBS = `select insert update delete create alter drop truncate explain pragma show set begin commit
  rollback savepoint release analyze vacuum reindex attach detach`.split(/\s+/);

/** What the statements do, nested ones too. Undefined if they are neither SQLite's nor PostgreSQL's, or ambiguous. */
export const sqlUseOf = memoize((text: string): SqlUse | undefined => {
  if (!isReadAlike(text)) return undefined;
  const use = unlessTooDeep(
    () => inSqlite(text) ?? (text.length > LONGEST_FOR_POSTGRES ? undefined : inPostgres(text)),
  );
  return use && use.verbs.length > 0 && use.verbs.every((verb) => SQL_VERBS.includes(verb))
    ? { verbs: unique(use.verbs), tables: unique(use.tables) }
    : undefined;
}, 500);

/** Its parser is much slower. */
const LONGEST_FOR_POSTGRES = 5000;

const QUOTED_OR_COMMENT =
  /'[^']*'|"[^"]*"|`\w+`|--[ \t][^\n\r]*(?=\r?\n|$)|--$|\/\*(?![!+]|M!)(?:(?!\/\*)[\s\S])*?\*\//g;

/** We do not know the database. So text whose strings or comments end in different places in SQLite, PostgreSQL and MySQL is refused. */
function isReadAlike(text: string): boolean {
  if (text.length > 100_000 || /[^\P{Cc}\n\r\t]|\\['"]/u.test(text)) return false;
  const bare = text.replace(QUOTED_OR_COMMENT, " ").replace(/\$\d+\b(?![$(:])/g, " ");
  return !/['"`#$[\\]|--|\/\*|[@:]\w+\(/.test(bare.replaceAll("::", " "));
}

type Node = Record<string, unknown>;
type Walk = (
  node: Node,
  named: ReadonlySet<string>,
  inner: (value: unknown, named?: ReadonlySet<string>) => void,
) => boolean | undefined;

/** Visits every node with the names that `WITH` has given by then. One for which `visit` gives true is done. */
function walk(root: unknown, visit: Walk): void {
  const inner = (value: unknown, named: ReadonlySet<string>): void => {
    if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) return;
    if (Array.isArray(value) || !visit(value as Node, named, (one, names = named) => inner(one, names)))
      for (const one of Object.values(value)) inner(one, named);
  };
  inner(root, new Set());
}

const nameOf = (...parts: unknown[]) => parts.filter(Boolean).join(".").toLowerCase();
const textOf = (name: unknown) => (name as { text?: string } | undefined)?.text;

function inSqlite(text: string): SqlUse | undefined {
  const parsed = library("sqlite3-parser").parse(text);
  if (parsed.status !== "ok") return undefined;
  const use: SqlUse = { verbs: [], tables: [] };
  const tableIn = (name: Node) => nameOf(textOf(name.dbName), textOf(name.objName) ?? name.text);
  walk(parsed.root, (node, named, inner) => {
    const type = String(node.type);
    if (node.with) {
      const { ctes, recursive } = node.with as { ctes: Node[]; recursive: boolean };
      let known = named;
      for (const { tblName, select } of ctes) {
        // To PostgreSQL, a quoted name in another letter case is another name.
        const withIt = new Set([
          ...known,
          ...(text.includes('"') && /"[^"]*[A-Z]/.test(text) ? [] : [nameOf(textOf(tblName))]),
        ]);
        inner(select, recursive ? withIt : known);
        known = withIt;
      }
      inner({ ...node, with: undefined }, known);
      return true;
    }
    if (type.endsWith("Stmt") || type === "SelectFrom") use.verbs.push(nameOf(/^[A-Z][a-z]+/.exec(type)?.[0]));
    if (node.orConflict === "Replace") use.verbs.push("delete");
    if (type.includes("Upsert") && node.sets) use.verbs.push("update");
    // These reach tables that they do not name.
    if (/^(Pragma|Vacuum|Attach|Analyze|Reindex|CreateVirtualTable)Stmt$/.test(type)) use.tables.push("*");
    const isRead = type === "TableSelectTable" || type === "InTableExpr";
    const others = [type === "RenameToAlterTableBody" && node.name, node.tblName];
    const names = [
      ...Object.values(node).filter((one) => (one as Node | undefined)?.type === "QualifiedName"),
      ...others,
    ];
    const tables = type === "PragmaStmt" ? [] : names.filter(Boolean).map((name) => tableIn(name as Node));
    use.tables.push(...tables.filter((table) => !isRead || !named.has(table)));
    return false;
  });
  return use;
}

const POSTGRES_VERBS = /^(select|insert|update|delete|truncate|show|set|begin|commit|rollback)\b/;

/** Only what reads and changes rows. Other statements that SQLite does not share count as unreadable. */
function inPostgres(text: string): SqlUse | undefined {
  const { parse } = library("pgsql-ast-parser");
  let statements: { type: string }[];
  try {
    statements = parse(text);
  } catch {
    return undefined;
  }
  if (!statements.every(({ type }) => POSTGRES_VERBS.test(type) || /^(with|union|values)/.test(type))) return undefined;
  const use: SqlUse = { verbs: [], tables: [] };
  const tableIn = (name: unknown) => nameOf((name as Node).schema, (name as Node).name);
  walk(statements, (node, named, inner) => {
    const type = String(node.type);
    if (type === "with") {
      let known = named;
      for (const { alias, statement } of node.bind as Node[]) {
        inner(statement, known);
        known = new Set([...known, String((alias as Node).name)]);
      }
      inner(node.in, known);
      return true;
    }
    use.verbs.push(...(POSTGRES_VERBS.exec(type)?.slice(1) ?? []));
    if (((node.onConflict as Node | undefined)?.do as Node | undefined)?.sets) use.verbs.push("update");
    const { name, schema } = (node.name ?? {}) as Node;
    if (type === "table" && (schema || !named.has(String(name)))) use.tables.push(tableIn(node.name));
    const written = { insert: node.into, update: node.table, delete: node.from, "truncate table": node.tables }[type];
    use.tables.push(...[written ?? []].flat().map(tableIn), ...(node.cascade ? ["*"] : []));
    const sources = [node.from ?? []].flat() as Node[];
    use.tables.push(...sources.filter((source) => source.type === "call").map((source) => tableIn(source.function)));
    return false;
  });
  return use;
}
