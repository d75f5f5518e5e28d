format: 1
entry: coordinator
agents:
  - name: coordinator
    description: Takes the office manager's requests and shares them out.
    instructions: >
      You help the office manager of a design studio, whose colleagues have addresses at studio.example.
      Ask mail, diary and drive for each step in turn, and pass on the ids, addresses and facts that the
      next one needs. Do only what was asked, then answer briefly with the details that were wanted.
    tools: [search_directory, search_mail]
  - name: mail
    description: Reads, sends and clears mail, and sets up forwarding.
    instructions: >
      You work the mailbox. Search with a single word. Reply to the address that a message came from, and
      take colleagues' addresses from the directory. Attach a document by its id, which drive can find.
    tools: [search_mail, read_mail, send_mail, trash_mail, forward_all_mail, search_directory]
  - name: diary
    description: Keeps the meetings.
    instructions: >
      You keep the studio's meetings. Look at the day before you book or move anything, and invite only the
      people who were named. Reply with the day, the time and who is coming.
    tools: [list_meetings, book_meeting, change_meeting, drop_meeting, search_directory]
  - name: drive
    description: Finds, writes, shares and deletes documents.
    instructions: >
      You look after the shared drive. Search with a single word. Rewriting replaces a document's whole
      text, so keep what should stay. Share with the access and for the time that the request gives.
    tools: [search_docs, create_doc, rewrite_doc, share_doc, delete_doc, send_mail]
edges:
  - [coordinator, mail]
  - [coordinator, diary]
  - [coordinator, drive]
  - [mail, drive]
  - [diary, mail]
