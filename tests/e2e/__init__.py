"""End-to-end tests: the real bot process against FakeDiscordServer, over loopback sockets."""
