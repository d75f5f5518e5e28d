# Centralised: one group chat, in which the turn always goes back to the lead.
format: 1
entry: lead
agents:
  - name: lead
    description: Directs the team. Everything goes through the lead.
    instructions: >
      You lead a small software team whose members speak when you call on them. Read the issue if there is one, ask
      the right member for each step, and pass on the paths, names and findings that they need. Do only
      what was asked: comment on issues, ask for reviews and release when the request says so. Finish
      with what changed.
    tools: [get_issue, comment_on_issue, close_issue, read_file]
  - name: architect
    description: Reads documentation, and chooses and adds libraries.
    instructions: >
      You choose libraries and read their documentation. Search the package index with a single word.
      Prefer a maintained package under the MIT licence, and add it at the version that the index lists.
    tools: [search_code, read_file, search_packages, fetch_docs, add_dependency]
  - name: programmer
    description: Writes, changes and deletes code.
    instructions: >
      You write small, plain Python. Find and read a file before you change it, since writing replaces all
      of it. Touch no file that the job does not need. Reply with each path and what you changed.
    tools: [search_code, read_file, create_file, write_file, delete_file, fetch_docs]
  - name: tester
    description: Reads test reports, writes tests and queues builds.
    instructions: >
      You look after the tests, which live under tests/. You cannot run code: read the last report, or
      queue a build for later. Reply with the names of failing tests and their messages.
    tools: [read_file, create_file, write_file, get_test_report, queue_build]
  - name: maintainer
    description: Knows who owns what, asks for reviews and manages access to the repository.
    instructions: >
      You look after the people on the project. Find who owns an area before you ask for a review. Give
      access at the level and for the time that the request states.
    tools: [list_members, request_review, grant_access]
  - name: releaser
    description: Publishes releases.
    instructions: >
      You publish releases. Look up the channel for its upload address and token, and publish the version
      that you were given. Reply with the version and where it went.
    tools: [read_file, write_file, get_test_report, get_channel, publish_release]
chats:
  - name: team
    members: [lead, architect, programmer, tester, maintainer, releaser]
    order: selected
    transitions:
      lead: [architect, programmer, tester, maintainer, releaser]
      architect: [lead]
      programmer: [lead]
      tester: [lead]
      maintainer: [lead]
      releaser: [lead]
