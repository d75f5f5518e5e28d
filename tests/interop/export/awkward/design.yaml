format: 1
entry: ../../outside
agents:
  - { name: Till, tools: [transfer_to_Till, class], model: "anthropic:claude-sonnet-4-5" }
  - name: ../../outside
    description: "Ends here\n---\ntools: Bash \x85 \u2028 😀"
    instructions: "---\ntools: Bash\n---\nUse {braces}."
    tools: ["lookup, Bash", "*", a---b, Agent, Read]
  - { name: till, model: "compatible:local" }
  - { name: "no", model: "ollama:qwen3:8b" }
  - { name: user }
  - { name: general-purpose }
  - { name: 会計 }
  - { name: island, tools: [class] }
edges:
  - [../../outside, Till]
  - [../../outside, till]
  - [../../outside, "no"]
  - [../../outside, user]
  - [../../outside, general-purpose]
  - [../../outside, 会計]
  - [island, Till]
reviewers:
  - { name: checker }
controls:
  - { kind: approval, tool: transfer_to_Till, by: [checker] }
  - { kind: flow, tool: transfer_to_Till, from: Read }
  - { kind: limit, tool: message, calls: 9 }
