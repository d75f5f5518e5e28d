format: 1
entry: triage
agents:
  - { name: triage, tools: [get_ticket, get_order, close_ticket] }
  - { name: billing, tools: [refund] }
  - { name: mailer, tools: [get_customer, send_email] }
edges:
  - [triage, billing]
  - [triage, mailer]
controls:
  - id: own-account
    kind: row
    tool: refund
    from: get_order
    match: { order: id, account: account }
    atMost: { amount: total }
  - { kind: argument, tool: send_email, arg: to, from: [get_customer.email] }
  - { kind: redact, tool: get_customer, field: card }
