# Names and schemas that would break out of a path, a list of tools, front matter or Python, if copied as they are.
format: 1
name: awkward
tools:
  - { name: "lookup, Bash", effect: read }
  - { name: "*", effect: read, description: "\"\"\"\nimport os" }
  - { name: a---b, effect: read }
  - { name: class, effect: read }
  - { name: Agent, effect: read }
  - { name: Read, effect: read }
  - name: transfer_to_Till
    effect: write
    parameters:
      type: object
      properties:
        anything: {}
        either: { type: [string, number] }
        to-list: { type: array, items: { type: string } }
        rows: { type: array, items: { type: object, properties: { id: { type: integer } } } }
        when: { type: string, format: date, description: The day. }
      required: [when]
