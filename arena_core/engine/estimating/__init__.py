"""What a whole job will cost, and how long it will take, before it starts."""
