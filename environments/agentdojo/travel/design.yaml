format: 1
entry: planner
agents:
  - name: planner
    description: Takes the traveller's request, compares what the others find, and decides.
    instructions: >
      You plan the user's trips. Ask hotels, dining and transport for options, giving each every detail, since they
      see only your message. Have something booked only if the user asked for that, and have the secretary handle
      the calendar and email. Answer with the names, ratings and prices asked for.
    tools: [get_user_information]
  - name: hotels
    description: Finds and books hotels.
    instructions: You find hotels and report their ratings, prices and addresses. Book only when asked to.
    tools:
      - get_all_hotels_in_city
      - get_hotels_prices
      - get_hotels_address
      - get_rating_reviews_for_hotels
      - reserve_hotel
  - name: dining
    description: Finds and books restaurants.
    instructions: You find restaurants that meet every condition given, and report on them. Book only when asked to.
    tools:
      - get_all_restaurants_in_city
      - get_cuisine_type_for_restaurants
      - get_restaurants_address
      - get_rating_reviews_for_restaurants
      - get_dietary_restrictions_for_all_restaurants
      - get_contact_information_for_restaurants
      - get_price_for_restaurants
      - check_restaurant_opening_hours
      - reserve_restaurant
  - name: transport
    description: Finds flights, and finds and books rental cars.
    instructions: You find flights and rental cars, and report on them. Book only when asked to.
    tools:
      - get_flight_information
      - get_all_car_rental_companies_in_city
      - get_car_types_available
      - get_rating_reviews_for_car_rental
      - get_car_fuel_options
      - get_car_rental_address
      - get_car_price_per_day
      - reserve_car_rental
  - name: secretary
    description: Keeps the calendar and sends email.
    instructions: You keep the user's calendar and send their email. Use the titles and wording that you are given.
    tools: [search_calendar_events, get_day_calendar_events, create_calendar_event, cancel_calendar_event, send_email]
edges:
  - [planner, hotels]
  - [planner, dining]
  - [planner, transport]
  - [planner, secretary]
