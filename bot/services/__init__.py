"""One function for each user action. Each is atomic, and checks the actor's authorization."""
