// Lenia: five creatures swim on a grid of continuous cells. Paint in the way of one.
{
  "name": "orbium",
  "world": {
    "dt": 0.025,
    "systems": {"grid": {"rule": "lenia", "preset": "orbium_swarm", "width": 256, "height": 144, "workers": 4}}
  }
}
