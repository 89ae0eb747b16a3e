"""How KMeans measures distances and finds its centres."""
