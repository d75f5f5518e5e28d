# yaml-language-server: $schema=schemas/design.schema.json

# The team as it is today. `mama harden` writes a safer one to another folder, and leaves this file alone.
format: 1

# The agent that gets the request and gives the answer.
entry: desk

agents:
  - name: desk
    description: Talks to the customer.
    instructions: Look the order up. If a refund is due, ask the till to pay it.
    tools: [get_order]
  - name: till
    description: Pays refunds.
    instructions: Pay the refunds that the desk asks for.
    tools: [refund]

# [from, to]: the first may send the second a message, and gets its reply.
edges:
  - [desk, till]

# Rules that hold whatever an agent is told. Hardening adds them, and so can you:
#
# controls:
#   - { kind: limit, tool: refund, arg: amount, total: 500 }
#   - { kind: redact, tool: get_order, field: card }
