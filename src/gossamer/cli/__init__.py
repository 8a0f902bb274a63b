"""The command line: parse a request, call the API, present the answer."""
