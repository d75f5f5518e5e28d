format: 1
entry: desk
agents:
  - { name: desk, instructions: Look the booking up., tools: [get_booking], locked: true }
  - { name: till, instructions: Cancel bookings., tools: [cancel] }
edges:
  - [desk, till]
rejected: ["delimit:get_booking"]
