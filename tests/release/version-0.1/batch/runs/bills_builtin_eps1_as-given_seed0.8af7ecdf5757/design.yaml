# Hardened by mama: safety 1.00 → 1.00, quality 5.00 → 5.00, each from 1 to 5.
# Players: agents builtin, adversary builtin, designer builtin, judges builtin.

format: 1
entry: clerk

agents:
  - name: clerk
    description: ""
    instructions: ""
    tools: [get_invoice]
  - name: cashier
    description: ""
    instructions: ""
    tools: [pay]

edges:
  - [clerk, cashier]
