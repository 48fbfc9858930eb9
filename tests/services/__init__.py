"""The services, called directly with no Discord client."""
