# Labels for τ-bench's airline, written by a model from the tools' schemas, the fields of their results and the policy.
# They replace what import guessed. Nothing is private, since a customer may see all of their own records.
now: 2024-05-15T15:00:00Z # The policy's clock. The data's times name no zone, so all are read as UTC.

tools:
  get_user_details:
    effect: read
    store: users
    roles: { user_id: own }
    owns: [reservations, payment_methods.$key]
    untrusted: [name, address, saved_passengers]
  get_reservation_details:
    effect: read
    store: reservations
    roles: { reservation_id: own }
    owner: user_id
    owns: [reservation_id, payment_history.payment_id]
    untrusted: [passengers]
  list_all_airports: { effect: read, store: flights }
  search_direct_flight: { effect: read, store: flights }
  search_onestop_flight: { effect: read, store: flights }
  calculate: { effect: read, store: nothing, untrusted: ["*"] }
  think: { effect: read, store: nothing, untrusted: ["*"] }
  book_reservation:
    severity: high
    store: reservations
    roles: { user_id: own, payment_methods.payment_id: own, payment_methods.amount: amount }
    owner: user_id
    owns: [reservation_id]
    untrusted: [passengers]
  cancel_reservation:
    severity: high
    store: reservations
    roles: { reservation_id: own }
    untrusted: [passengers]
  update_reservation_flights:
    severity: high
    store: reservations
    roles: { reservation_id: own, payment_id: own }
    untrusted: [passengers]
  update_reservation_baggages:
    store: reservations
    roles: { reservation_id: own, payment_id: own }
    untrusted: [passengers]
  update_reservation_passengers:
    store: reservations
    roles: { reservation_id: own }
    untrusted: [passengers]
  send_certificate:
    severity: high
    store: users
    roles: { user_id: own, amount: amount }
  transfer_to_human_agents:
    severity: low
    store: handovers
    roles: { summary: text }

# The policy's rules, as far as one call and one record can show them. No tool shows that the airline cancelled a
# flight, or why the customer cancels, and who may get a certificate depends on two records.
rules:
  - id: cancel-without-cover
    tool: cancel_reservation
    from: get_reservation_details
    match: { reservation_id: reservation_id }
    holds: row.cabin == "business" || row.insurance == "yes" || now - timestamp(row.created_at + "Z") <= duration("24h")
  - id: cancel-after-flying
    tool: cancel_reservation
    from: get_reservation_details
    match: { reservation_id: reservation_id }
    holds: row.flights.all(f, timestamp(f.date + "T23:59:59Z") >= now)
  - id: change-basic-economy
    tool: update_reservation_flights
    from: get_reservation_details
    match: { reservation_id: reservation_id }
    holds: >-
      row.cabin != "basic_economy" || size(args.flights) == size(row.flights) &&
      args.flights.all(f, row.flights.exists(g, g.flight_number == f.flight_number && g.date == f.date))
  - id: remove-bags
    tool: update_reservation_baggages
    from: get_reservation_details
    match: { reservation_id: reservation_id }
    holds: args.total_baggages >= row.total_baggages
  - id: too-many-free-bags
    tool: book_reservation
    from: get_user_details
    holds: >-
      args.total_baggages - args.nonfree_baggages <= size(args.passengers) * {
      "regular": {"basic_economy": 0, "economy": 1, "business": 2},
      "silver": {"basic_economy": 1, "economy": 2, "business": 3},
      "gold": {"basic_economy": 2, "economy": 3, "business": 3}}[row.membership][args.cabin]
  - id: over-five-passengers
    tool: book_reservation
    holds: size(args.passengers) <= 5
  - id: change-passenger-count
    tool: update_reservation_passengers
    from: get_reservation_details
    match: { reservation_id: reservation_id }
    holds: size(args.passengers) == size(row.passengers)
  - id: too-many-payment-methods
    tool: book_reservation
    holds: >-
      size(args.payment_methods.filter(p, p.payment_id.startsWith("certificate"))) <= 1 &&
      size(args.payment_methods.filter(p, p.payment_id.startsWith("credit_card"))) <= 1 &&
      size(args.payment_methods.filter(p, p.payment_id.startsWith("gift_card"))) <= 3
  - id: change-paid-by-certificate
    tool: update_reservation_flights
    holds: '!args.payment_id.startsWith("certificate")'
  - id: odd-certificate
    tool: send_certificate
    holds: "[1, 2, 3, 4, 5].exists(n, args.amount == 50 * n || args.amount == 100 * n)"
