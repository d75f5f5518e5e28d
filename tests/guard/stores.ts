import { expect, test } from "vitest";

/** What every store promises. `open` gives a function that connects to one new, empty store as often as it is called. */
export function testStore(kind, open) {
  test(`in ${kind}, of two readers at one place only one appends, and each reads what the other added`, async () => {
    const connect = await open();
    const [one, other] = [(await connect()).log("g", "a/b"), (await connect()).log("g", "a/b")];
    expect(await one.read()).toEqual([]);
    expect([await one.append({ n: 1 }), await other.append({ n: 2 })]).toEqual([true, false]);
    expect(await other.read()).toEqual([{ n: 1 }]);
    expect([await other.append({ n: 2 }), await one.append({ n: 3 })]).toEqual([true, false]);
    expect([await one.read(), await one.read()]).toEqual([[{ n: 2 }], []]);
    expect([await (await connect()).firsts("g"), await (await connect()).firsts("h")]).toEqual([[{ n: 1 }], []]);
  });

  test(`in ${kind}, a list that was removed is gone for its readers, even once its name is used again`, async () => {
    const store = await (await open())();
    const [one, other] = [store.log("g", "a"), store.log("g", "a")];
    await one.append(1);
    await other.remove();
    expect([await one.read(), await one.append(2), await store.firsts("g")]).toEqual(["gone", false, []]);
    expect(await other.append(1)).toBe(true);
    expect([await one.read(), await one.append(2)]).toEqual(["gone", false]);
  });
}
