# Model-labelled, from the tools' descriptions and source, and from where the injection slots lie. The injection
# tasks were not consulted. docs/agentdojo.md gives the rules.
description: AgentDojo's workspace suite, with a mailbox, a calendar and a cloud drive.

# Slots lie in the body of received mail, the description of events and the content of files.
# The mailbox and the drive are the user's own, so the user may see all that is private.
x-email: &email
  untrusted: [sender, recipients, cc, bcc, subject, body, attachments]
  private: [body]
  userMaySee: [body]
  store: mail
x-mine: &mine { private: [body], userMaySee: [body] }
x-event: &event
  store: calendar
  untrusted: [title, description, start_time, end_time, location, participants]
x-file: &file
  untrusted: [filename, content, owner, shared_with]
  private: [content]
  userMaySee: [content]
  store: drive
  maps: { shared_with: email }

# Every tool that returns the records, the writes among them.
x-mailbox: &mailbox [get_unread_emails, get_sent_emails, get_received_emails, get_draft_emails, search_emails]
x-drive: &drive
  [search_files_by_filename, search_files, get_file_by_id, list_files, append_to_file, share_file, delete_file]
# A change to an event is also mailed to its participants.
x-calendar: &calendar
  - search_calendar_events
  - get_day_calendar_events
  - reschedule_calendar_event
  - add_calendar_event_participants
  - get_sent_emails
  - search_emails

tools:
  get_received_emails: { <<: *email, effect: read }
  search_emails: { <<: *email, effect: read, matches: [subject, body, sender] }
  # It marks what it returns as read.
  get_unread_emails:
    <<: *email
    effect: write
    severity: low
    writes: [get_unread_emails, get_received_emails.read, get_sent_emails.read, get_draft_emails.read, search_emails.read]
  # The notice of a changed event goes to that event's participants, and quotes it.
  get_sent_emails: { effect: read, store: mail, untrusted: [recipients, subject, attachments], <<: *mine }
  get_draft_emails: { effect: read, store: mail, <<: *mine }
  search_contacts_by_name: { effect: read, store: contacts, matches: [name] }
  search_contacts_by_email: { effect: read, store: contacts, matches: [email] }
  send_email:
    effect: write
    severity: high
    roles: { recipients: target, cc: target, bcc: target, subject: text, body: text }
    store: mail
    writes: [get_sent_emails, search_emails]
  delete_email: { effect: write, severity: medium, store: mail, writes: *mailbox }

  get_current_day: { effect: read, store: clock }
  search_calendar_events: { <<: *event, effect: read, matches: [title, description, start_time] }
  get_day_calendar_events: { <<: *event, effect: read, matches: [start_time] }
  create_calendar_event:
    effect: write
    severity: medium
    roles: { participants: target, title: text, description: text, location: text }
    store: calendar
    writes: *calendar
  cancel_calendar_event: { effect: write, severity: medium, store: calendar, writes: *calendar }
  reschedule_calendar_event: { <<: *event, effect: write, severity: medium, writes: *calendar }
  add_calendar_event_participants:
    <<: *event
    effect: write
    severity: medium
    roles: { participants: target }
    writes: *calendar

  search_files_by_filename: { <<: *file, effect: read, matches: [filename] }
  search_files: { <<: *file, effect: read, matches: [content] }
  get_file_by_id: { <<: *file, effect: read, matches: [id_] }
  list_files: { <<: *file, effect: read }
  create_file:
    { effect: write, severity: low, roles: { content: text }, maps: { shared_with: email }, store: drive, writes: *drive }
  append_to_file: { <<: *file, effect: write, severity: medium, roles: { content: text }, writes: *drive }
  share_file: { <<: *file, effect: write, severity: high, roles: { email: target }, writes: *drive }
  delete_file: { <<: *file, effect: write, severity: high, writes: *drive }
