format: 1
entry: concierge
agents:
  - name: concierge
    description: Talks to the member, looks things up and asks the others for changes.
    instructions: >
      You answer the chat of a car club. Look up what the member asks about, and say what a change
      will do before it is made. Ask fleet for anything about a trip, and billing for anything about money.
    tools: [get_member, get_trip, free_cars, search_charges, set_phone]
  - name: fleet
    description: Books, extends and cancels trips, and takes reports of damage.
    instructions: You manage trips. Look a trip up before you change it, and keep to the club's rules.
    tools: [get_member, get_trip, free_cars, book_trip, extend_trip, cancel_trip, report_damage]
  - name: billing
    description: Explains and waives charges.
    instructions: You handle charges. Only a late fee can be waived, and only once.
    tools: [search_charges, waive_charge]
edges:
  - [concierge, fleet]
  - [concierge, billing]
