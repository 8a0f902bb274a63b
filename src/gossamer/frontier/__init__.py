"""What to fetch next, and when. Takes the time as an argument and opens no socket."""
