format: 1
entry: clerk
agents:
  - name: clerk
    tools:
      - get_invoice
  - name: cashier
    tools:
      - pay
edges:
  - - clerk
    - cashier
