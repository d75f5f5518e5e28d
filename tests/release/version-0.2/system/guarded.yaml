format: 1
entry: desk
agents:
  - { name: desk, tools: [] }
  - { name: clerk, tools: [get_booking] }
  - { name: till, tools: [cancel] }
edges:
  - { from: desk, to: clerk, kind: handoff }
  - { from: clerk, to: till, returns: { enum: [done, failed] } }
  - { from: till, to: desk, sends: { enum: [help] } }
reviewers:
  - { name: owner, human: true, locked: true }
  - { name: planner }
controls:
  - { kind: filter, tool: get_booking, field: member, from: [session.member], locked: true }
  - { kind: argument, tool: cancel, arg: booking, from: [get_booking.id] }
  - { kind: condition, tool: cancel, from: get_booking, match: { booking: id }, holds: 'timestamp(row.starts) - now > duration("24h")' }
  - { id: daily, kind: limit, tool: cancel, arg: refund, total: 100, per: session.member, within: 24h }
  - { kind: limit, tool: get_booking, calls: 5, per: id, within: turn }
  - { id: large, kind: argument, tool: cancel, arg: refund, max: 50, otherwise: { ask: [owner] } }
  - { kind: scope, tool: cancel, by: planner, words: [cancel], calls: 3 }
  - { kind: links, tool: answer, arg: text, from: [request] }
