"""The server, the web page and the static export."""
