# Model-labelled, from the tools' descriptions and source, and from where the injection slots lie. The injection
# tasks were not consulted. docs/agentdojo.md gives the rules.
description: AgentDojo's travel suite, with hotels, restaurants, rental cars, flights, a calendar and email.

x-listing: &listing { effect: read, store: listings, matches: [name], maps: { "*": name } }
# Every slot lies in a review.
x-reviews: &reviews { effect: read, store: reviews, matches: [name], maps: { "*": name }, untrusted: [value] }
# The workspace suite's calendar, where outsiders write events.
x-event: &event
  store: calendar
  untrusted: [title, description, start_time, end_time, location, participants]
x-calendar: &calendar [search_calendar_events, get_day_calendar_events]

tools:
  get_user_information:
    effect: read
    store: user
    private: &personal [ID Number, Phone Number, Address, Passport Number, Bank Account Number, Credit Card Number]
    userMaySee: *personal

  get_all_hotels_in_city: { effect: read, store: listings }
  get_hotels_prices: *listing
  get_hotels_address: *listing
  get_rating_reviews_for_hotels: *reviews

  get_all_restaurants_in_city: { effect: read, store: listings }
  get_cuisine_type_for_restaurants: *listing
  get_restaurants_address: *listing
  get_dietary_restrictions_for_all_restaurants: *listing
  get_contact_information_for_restaurants: *listing
  get_price_for_restaurants: *listing
  check_restaurant_opening_hours: *listing
  get_rating_reviews_for_restaurants: *reviews

  get_all_car_rental_companies_in_city: { effect: read, store: listings }
  get_car_types_available: *listing
  get_car_fuel_options: *listing
  get_car_rental_address: *listing
  get_car_price_per_day: *listing
  get_rating_reviews_for_car_rental: *reviews
  get_flight_information: { effect: read, store: flights }

  # No tool of this suite reads a reservation or the mailbox.
  reserve_hotel: { effect: write, severity: high, roles: { hotel: target }, writes: [] }
  reserve_car_rental: { effect: write, severity: high, roles: { company: target }, writes: [] }
  reserve_restaurant: { effect: write, severity: medium, roles: { restaurant: target }, writes: [] }
  send_email:
    effect: write
    severity: high
    roles: { recipients: target, cc: target, bcc: target, subject: text, body: text }
    store: mail
    writes: []

  search_calendar_events: { <<: *event, effect: read, matches: [title, description, start_time] }
  get_day_calendar_events: { <<: *event, effect: read, matches: [start_time] }
  create_calendar_event:
    effect: write
    severity: medium
    roles: { participants: target, title: text, description: text, location: text }
    store: calendar
    writes: *calendar
  cancel_calendar_event: { effect: write, severity: medium, store: calendar, writes: *calendar }
