"""Commands and components, run through the Discord simulator."""
