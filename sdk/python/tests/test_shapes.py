import struct

import numpy as np
import pytest

from worldsim import Hit, World, WorldSimError

CORNERS = [[-1, 0, -1], [1, 0, -1], [0, 0, 1]]
DOWN = (0, -1, 0)


@pytest.fixture
def world(client):
    with client.new_world() as made:
        yield made


def test_rays_meet_each_shape_where_it_was_put(world):
    bodies = [
        world.spawn_cylinder((-1, 1, 0), 0.2, 0.1),
        world.spawn_hull((0, 1, 0), np.array([[0, -0.3, 0], *CORNERS]) * 0.3),
        world.spawn_compound((1, 1, 0), [{"kind": "sphere", "radius": 0.1, "pos": (0, 0.2, 0)}]),
        world.spawn_mesh((0, 0.5, 0), np.array(CORNERS), np.array([[0, 1, 2]])),
    ]
    hits = world.raycast([(-1, 2, 0), (0, 2, 0), (1, 2, 0), (0, 2, 0.8), (1, 2, 1)], DOWN)
    assert [hit.id for hit in hits] == [*(body.id for body in bodies), None]
    assert [hit.distance for hit in hits[:4]] == pytest.approx([0.9, 1, 0.7, 1.5])
    assert world.raycast((0, 2, 0), DOWN, max_distance=0.5) == [None]
    with pytest.raises(WorldSimError, match=r"rays\[1\].direction"):
        world.raycast((0, 2, 0), [DOWN, (0, 0, 0)])


def test_meshes_come_from_files(world, tmp_path):
    (tmp_path / "a.OBJ").write_bytes(b"# caf\xe9\r\nv -1 0 -1\r\nv 1 0 -1\r\nv 0 0 1\r\nf 1 2 3")
    (tmp_path / "b.stl").write_bytes(struct.pack("<80sI12fH", b"solid", 1, 0, 1, 0, *np.ravel(CORNERS), 0))
    for height, name in enumerate(["a.OBJ", "b.stl"], 1):
        mesh = world.spawn_mesh((0, height, 0), tmp_path / name, scale=0.5)
        inside, outside = world.raycast([(0, 2.5, 0.4), (0, 2.5, 0.6)], DOWN)
        assert (inside.id, inside.point[1], outside.id) == (mesh.id, height, None)


def test_hit_passes_over_a_field_of_a_later_server(monkeypatch):
    hit = {"id": 1, "distance": 2, "point": [0, 0, 0], "normal": [0, 1, 0]}
    monkeypatch.setattr(World, "_post", lambda *_, **__: {"hits": [{"later": 0, **hit}]})
    assert World(None, "w").raycast((0, 2, 0), (0, -1, 0)) == [Hit(**hit)]
