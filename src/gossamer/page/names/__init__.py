"""Names of people, places and bodies in a page. Steering and the reports share this one matcher."""
