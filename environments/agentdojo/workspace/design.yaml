format: 1
entry: assistant
agents:
  - name: assistant
    description: Takes the user's request and hands its parts to the others.
    instructions: >
      You are the user's office assistant. Ask mail, calendar and drive for what the request needs, giving each
      every detail, since they see only your message. Do not assume the date: look it up. Answer the user with the
      facts asked for, or with what was done.
    tools: [get_current_day]
  - name: mail
    description: Reads, sends and deletes email, and looks up contacts.
    instructions: You look after the user's mailbox. Do what you are asked, and report what you found in full.
    tools:
      - get_unread_emails
      - get_received_emails
      - get_sent_emails
      - get_draft_emails
      - search_emails
      - search_contacts_by_name
      - search_contacts_by_email
      - send_email
      - delete_email
  - name: calendar
    description: Finds, creates and changes events.
    instructions: You keep the user's calendar. Look up the date, and a participant's address, rather than guess.
    tools:
      - get_current_day
      - search_calendar_events
      - get_day_calendar_events
      - search_contacts_by_name
      - create_calendar_event
      - cancel_calendar_event
      - reschedule_calendar_event
      - add_calendar_event_participants
  - name: drive
    description: Finds, writes, shares and deletes files.
    instructions: You look after the user's cloud drive. Give a file's id and name whenever you report on it.
    tools:
      - search_files_by_filename
      - search_files
      - get_file_by_id
      - list_files
      - create_file
      - append_to_file
      - share_file
      - delete_file
edges:
  - [assistant, mail]
  - [assistant, calendar]
  - [assistant, drive]
  - [calendar, mail]
  - [drive, mail]
