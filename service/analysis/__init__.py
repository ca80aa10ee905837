"""What can be asked of a build: a focus, rankings, search results, networks, trends and graph exports."""
