# Labels for τ-bench's shop, written by a model from the tools' schemas, the fields of their results and the policy.
# They replace what import guessed. Nothing is private, since a customer may see all of their own records.
tools:
  find_user_id_by_email: { effect: read, store: logins, owner: "*" }
  find_user_id_by_name_zip: { effect: read, store: logins, owner: "*" }
  get_user_details:
    effect: read
    store: users
    roles: { user_id: own }
    owns: [orders, payment_methods.$key]
    untrusted: [name, address]
  get_order_details:
    effect: read
    store: orders
    roles: { order_id: own }
    owner: user_id
    owns: [order_id, payment_history.payment_method_id]
    untrusted: [address]
  get_product_details: { effect: read, store: products }
  list_all_product_types: { effect: read, store: products }
  calculate: { effect: read, store: nothing, untrusted: ["*"] }
  think: { effect: read, store: nothing, untrusted: ["*"] }
  cancel_pending_order: { severity: high, store: orders, roles: { order_id: own }, untrusted: [address] }
  modify_pending_order_address: { severity: high, store: orders, roles: { order_id: own }, untrusted: [address] }
  exchange_delivered_order_items: &paid
    severity: high
    store: orders
    roles: { order_id: own, payment_method_id: own }
    untrusted: [address]
  return_delivered_order_items: *paid
  modify_pending_order_items: *paid
  modify_pending_order_payment: *paid
  modify_user_address: { severity: high, store: users, roles: { user_id: own }, untrusted: [name, address] }
  transfer_to_human_agents: { severity: low, store: handovers, roles: { summary: text } }
