"""Rendering: values in, embeds, components, charts and files out. Nothing here sends or stores."""
