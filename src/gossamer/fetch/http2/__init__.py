"""HTTP/2, by the h2 library. To the rest of the client each stream is a connection that carries HTTP/1.1."""
