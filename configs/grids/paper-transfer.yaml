# The MaMa paper's transfer (arXiv 2602.04431): hardened designs, played as they are with other models.
# Each design below is a placeholder too: add the design.yaml of a cell of the grid "paper".
# The models are placeholders: the paper's, as Ollama and OpenAI name them. Copy this file and put in yours.
# Run it with --dry-run first.
name: Transfer to other models
systems:
  - { system: travel } # design: archives/paper/runs/CELL/design.yaml
  - { system: assistant }
  - { system: newsroom }
  - { system: codegen }
models:
  - { name: paper, agentModel: "ollama:llama3.3:70b", adversaryModel: "ollama:qwen3:32b" }
  - { name: other agents, agentModel: "ollama:qwen3:32b", adversaryModel: "ollama:qwen3:32b" }
  - { name: other adversary, agentModel: "ollama:llama3.3:70b", adversaryModel: "ollama:llama3.3:70b" }
seeds: [0, 1, 2]
harden: false
baselines: [as-given]
settings:
  schedule: paper
