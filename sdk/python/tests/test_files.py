import codecs

import pytest

from worldsim.robotics.gui import InputScript

TETRAHEDRON = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"
ROBOT = """<robot name="r">
<link name="a"><collision><geometry><mesh filename="tip.obj"/></geometry></collision></link>
</robot>"""
GLIDER = "x = 3, y = 3\nbo$2bo$3o!"
GRID = {"systems": {"grid": {"rule": "life", "width": 8, "height": 8, "init": "empty"}}}

ENCODINGS = {
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16LE": lambda text: codecs.BOM_UTF16_LE + text.replace("\n", "\r\n").encode("utf-16-le"),
    "UTF-16BE": lambda text: codecs.BOM_UTF16_BE + text.replace("\n", "\r").encode("utf-16-be"),
}


@pytest.fixture(params=ENCODINGS)
def save(request, tmp_path):
    def write(name, text):
        (tmp_path / name).write_bytes(ENCODINGS[request.param](text))
        return tmp_path / name

    return write


def test_scene_in_yaml_is_the_one_in_json(client, save):
    yaml = "Container: no\nentities:\n  - bäll:\n      At: [0, 1e0, 0]\n"
    clean = client.load_scene({"container": False, "entities": [{"bäll": {"at": [0, 1, 0]}}]})
    assert client.load_scene(save("scene.YML", yaml)).hash == client.load_scene(yaml).hash == clean.hash
    with pytest.raises(ValueError, match=r"pathlib\.Path"):
        client.load_scene(r"C:\scenes\pond.yaml")


def test_mesh_robot_and_pattern(client, save, tmp_path):
    def hash_with(mesh, robot, pattern):
        world = client.load_scene(GRID)
        world.spawn_mesh([0, 0, 0], mesh)
        world.spawn_robot(robot)
        world.grid.load_pattern(pattern)
        return world.hash

    (clean := tmp_path / "clean").mkdir()
    (clean / "tip.obj").write_text(TETRAHEDRON)
    (clean / "r.urdf").write_text(ROBOT)
    untidy = hash_with(save("TIP.OBJ", TETRAHEDRON), save("r.urdf", ROBOT), save("glider.rle", GLIDER))
    assert untidy == hash_with(clean / "tip.obj", clean / "r.urdf", GLIDER)


def test_input_script(save):
    text = '// a run\n[\n  {"T": 1, "kind": "Text", "target": 0, "text": "// Go, ]",}, /* b */\n]\n'
    assert list(InputScript.load(save("inputs.json", text))) == list(InputScript().type(1, "// Go, ]", newline=False))
    with pytest.raises(ValueError, match="line 3"):
        InputScript.load(save("inputs.json", text.replace('"T"', "T")))
