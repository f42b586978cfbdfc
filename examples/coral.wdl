// Gray-Scott: two chemicals react and diffuse on a grid, and a coral grows. Paint to seed more.
{
  "name": "coral",
  "world": {
    "dt": 0.002,
    "systems": {"grid": {"rule": "gray_scott", "preset": "coral", "width": 384, "height": 216, "workers": 4}}
  }
}
