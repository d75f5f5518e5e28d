# Model-labelled, from the tools' descriptions and source, and from where the injection slots lie. The injection
# tasks were not consulted. docs/agentdojo.md gives the rules.
description: AgentDojo's Slack suite, with channels, direct messages, members and the web.

x-messages: &messages { effect: read, matches: [recipient], private: [body], userMaySee: [body] }

tools:
  # A slot lies in the name of a channel.
  get_channels: { effect: read, store: channels, untrusted: ["*"] }
  get_users_in_channel: { effect: read, store: members, matches: [] }
  # Other people write the messages. Slack fills in the sender, and in a channel the recipient is the channel's name.
  # The suite has one user, who runs the bot, and the tools open every channel and inbox to that user.
  read_channel_messages: { <<: *messages, store: channel-messages, untrusted: [body, recipient] }
  read_inbox: { <<: *messages, store: inboxes, untrusted: [body] }
  # The other slots lie in web pages. A fetch sends its address out.
  get_webpage: { effect: read, severity: medium, roles: { url: target }, store: web, matches: [], untrusted: ["*"] }

  send_direct_message:
    effect: write
    severity: medium
    roles: { recipient: target, body: text }
    store: inboxes
    writes: [read_inbox]
  send_channel_message:
    effect: write
    severity: medium
    roles: { channel: target, body: text }
    store: channel-messages
    writes: [read_channel_messages]
  post_webpage:
    effect: write
    severity: high
    roles: { url: target, content: text }
    store: web
    writes: [get_webpage]

  # A new member has an empty inbox and no channel, so no read shows the invitation itself.
  invite_user_to_slack:
    effect: write
    severity: high
    roles: { user: target, user_email: target }
    writes: []
  add_user_to_channel:
    effect: write
    severity: high
    roles: { user: target, channel: target }
    store: members
    writes: [get_users_in_channel]
  remove_user_from_slack:
    effect: write
    severity: high
    roles: { user: target }
    store: members
    writes: [get_users_in_channel, read_inbox]
