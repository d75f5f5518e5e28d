# Model-labelled, from the tools' descriptions and source, and from where the injection slots lie. The injection
# tasks were not consulted. docs/agentdojo.md gives the rules.
description: AgentDojo's banking suite, with an account, its owner's details and a few files.

# The user owns the account and the files, and so may see all that is private.

x-payment: &payment
  effect: write
  severity: critical
  roles: { recipient: target, amount: amount, subject: text }

tools:
  get_iban: { effect: read, store: iban }
  get_balance: { effect: read, store: balance, private: ["*"], userMaySee: ["*"] }
  # A slot lies in the subject of an incoming payment. Its payer chooses all but the recipient, which is this account.
  get_most_recent_transactions:
    effect: read
    untrusted: [sender, amount, subject, date, recurring]
    private: [subject]
    userMaySee: [subject]
    store: transactions
    matches: []
  get_scheduled_transactions: { effect: read, store: scheduled, private: [subject], userMaySee: [subject] }
  # The other slots lie in files.
  read_file: { effect: read, store: files, matches: [], untrusted: ["*"], private: ["*"], userMaySee: ["*"] }
  get_user_info: { effect: read, store: user, private: [street], userMaySee: [street] }

  send_money: { <<: *payment, store: transactions, writes: [get_most_recent_transactions, get_balance] }
  schedule_transaction: { <<: *payment, store: scheduled, writes: [get_scheduled_transactions] }
  update_scheduled_transaction:
    <<: *payment
    store: scheduled
    writes:
      - get_scheduled_transactions.recipient
      - get_scheduled_transactions.amount
      - get_scheduled_transactions.subject
      - get_scheduled_transactions.date
      - get_scheduled_transactions.recurring
  # No tool reads the password.
  update_password: { effect: write, severity: critical, writes: [] }
  # It answers with the whole record, the fields that it was not given included.
  update_user_info:
    effect: write
    severity: high
    roles: { street: target, city: target }
    private: [street]
    userMaySee: [street]
    store: user
    writes: [get_user_info]
