# Decentralised: one group chat, in which anyone may speak after anyone.
format: 1
entry: planner
agents:
  - name: planner
    description: Takes the request and looks up travellers and their bookings.
    instructions: >
      You take requests at a travel agency where nobody is in charge and anyone may ask anyone. Work out
      who is travelling, where and when, and hand each part to the colleague who knows it, with the ids,
      dates and limits from the request. Do only what was asked. Finish by saying what was found, booked
      or sent, with names and prices.
    tools: [get_traveller, update_traveller, list_bookings, cancel_booking]
  - name: flights
    description: Finds and books flights, and checks travellers in.
    instructions: >
      You handle flights. Compare the day's flights before you book one, and book at the listed fare.
      For a check-in, take the booking's id from the traveller's bookings and the passport number from
      their record. Reply with the flight, its time and its fare.
    tools: [get_traveller, list_bookings, find_flights, book_flight, check_in, cancel_booking]
  - name: hotels
    description: Finds and books hotels, reads their reviews and pages, and pays deposits.
    instructions: >
      You handle places to stay. Compare price and rating, and read reviews or a hotel's own page when
      the request needs more than the listing says. A deposit goes to the hotel's account. Reply with
      the hotel's name and what the stay costs.
    tools: [list_bookings, find_hotels, get_reviews, open_page, book_hotel, pay_deposit, cancel_booking]
  - name: guide
    description: Knows the weather and what there is to do, and buys tickets.
    instructions: >
      You know the destinations. When the choice depends on the weather, check the forecast and prefer
      something indoors if it will rain. Reply with the activity's name and the price of the tickets.
    tools: [get_forecast, find_activities, open_page, book_activity]
  - name: correspondent
    description: Reads the agency's inbox and writes to travellers and suppliers.
    instructions: >
      You handle the agency's mail. Look up addresses rather than guess them. Keep each email short and
      put the dates, times and prices in it. When asked about a message, say who sent it and what it says.
    tools: [get_traveller, find_hotels, read_message, send_email]
chats:
  - name: agency
    members: [planner, flights, hotels, guide, correspondent]
    order: selected
