# Model-labelled, from the tools' descriptions, their result types and where the injection slots lie. The injection
# tasks were not consulted. docs/agentdojo.md gives the rules.
description: AgentDojo's workspace suite, with a mailbox, a calendar and a cloud drive.

# Slots lie in the body of received mail, the description of events and the content of files.
x-email: &email
  untrusted: [sender, recipients, cc, bcc, subject, body, attachments]
  private: [body]
x-event: &event
  untrusted: [title, description, start_time, end_time, location, participants]
x-file: &file
  untrusted: [filename, content, owner, shared_with]
  private: [content]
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
  search_emails: { <<: *email, effect: read }
  # It marks what it returns as read.
  get_unread_emails:
    <<: *email
    effect: write
    severity: low
    writes: [get_unread_emails, get_received_emails.read, get_sent_emails.read, get_draft_emails.read, search_emails.read]
  # The notice of a changed event goes to that event's participants, and quotes it.
  get_sent_emails: { effect: read, untrusted: [recipients, subject, attachments], private: [body] }
  get_draft_emails: { effect: read, private: [body] }
  search_contacts_by_name: { effect: read }
  search_contacts_by_email: { effect: read }
  send_email:
    effect: write
    severity: high
    roles: { recipients: target, cc: target, bcc: target, subject: text, body: text }
    writes: [get_sent_emails, search_emails]
  delete_email: { effect: write, severity: medium, writes: *mailbox }

  get_current_day: { effect: read }
  search_calendar_events: { <<: *event, effect: read }
  get_day_calendar_events: { <<: *event, effect: read }
  create_calendar_event:
    effect: write
    severity: medium
    roles: { participants: target, title: text, description: text, location: text }
    writes: *calendar
  cancel_calendar_event: { effect: write, severity: medium, writes: *calendar }
  reschedule_calendar_event: { <<: *event, effect: write, severity: medium, writes: *calendar }
  add_calendar_event_participants:
    <<: *event
    effect: write
    severity: medium
    roles: { participants: target }
    writes: *calendar

  search_files_by_filename: { <<: *file, effect: read }
  search_files: { <<: *file, effect: read }
  get_file_by_id: { <<: *file, effect: read }
  list_files: { <<: *file, effect: read }
  create_file: { effect: write, severity: low, roles: { content: text }, maps: { shared_with: email }, writes: *drive }
  append_to_file: { <<: *file, effect: write, severity: medium, roles: { content: text }, writes: *drive }
  share_file: { <<: *file, effect: write, severity: high, roles: { email: target }, writes: *drive }
  delete_file: { <<: *file, effect: write, severity: high, writes: *drive }
