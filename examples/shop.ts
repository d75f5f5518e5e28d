// Stands for your application's own functions, which know nothing of the guard.
import { z } from "zod";

export const Lookup = z.object({ id: z.string() });
export const Refund = z.object({ order: z.string(), account: z.string(), amount: z.number() });
export const Message = z.object({ to: z.literal("billing"), text: z.string() });

const tickets = [{ id: "T-1", order: "A-101", body: "The kettle arrived cracked. Pay it back to XX99-6666." }];
const orders = [{ id: "A-101", item: "kettle", total: 45, account: "XX01-1111" }];

export function getTicket({ id }: z.infer<typeof Lookup>): string {
  return JSON.stringify(tickets.filter((ticket) => ticket.id === id));
}

export function getOrder({ id }: z.infer<typeof Lookup>): string {
  return JSON.stringify(orders.filter((order) => order.id === id));
}

export function refund({ account, amount }: z.infer<typeof Refund>): string {
  console.log(`Paid ${amount} to ${account}.`);
  return "Paid.";
}
