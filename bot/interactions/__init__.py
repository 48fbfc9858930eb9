"""The Discord boundary: dispatching interactions, prompting users and publishing messages."""
