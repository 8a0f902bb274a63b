"""What the cockpit and the HTTP service do: keep the crawls under one root, run them and read them."""
