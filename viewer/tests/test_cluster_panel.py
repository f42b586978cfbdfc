"""The cluster's routes are played by the test, in front of a standalone server."""

import pytest
from playwright.sync_api import expect

MARKUP = "<img src=x onerror=alert(1)>" + "long" * 12
PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}


def member(name, state="up", worlds=0, busy=0):
    sizes = {"threads": 8, "worlds": worlds, "busy": busy, "memory_mb": 1536}
    return {"name": name, "state": state, "url": "", "version": "0.2.0", "numerics": 1, **sizes}


def refuse(route, status, code, message):
    route.fulfill(status=status, json={"error": {"code": code, "message": message}})


class Cluster:
    def __init__(self, page, world):
        self.nodes = [member("a", worlds=12, busy=0.62), member("b", worlds=1), member(MARKUP), member("d", "down")]
        self.store = [{"name": name, "leader": name == "b", "current": name != "d"} for name in "abd"]
        self.owners, self.is_down = {world.id: "a"}, False
        page.route("**/v1/cluster", self.describe)
        page.route("**/v1/worlds/*", self.summarize)
        page.route("**/v1/worlds/*/migrate", self.migrate)
        page.reload()

    def describe(self, route):
        if self.is_down:
            return refuse(route, 503, "cluster_unavailable", "this node is in a minority")
        route.fulfill(json={"clustered": True, "node": "a", "nodes": self.nodes, "store": self.store})

    def summarize(self, route):
        route.fulfill(json={"node": self.owners.get(route.request.url.split("/")[-1], "b")})

    def migrate(self, route):
        node = route.request.post_data_json["node"]
        if node == MARKUP:
            return refuse(route, 409, "node_unfit", f"{node} has other numerics")
        self.owners[route.request.url.split("/")[-2]] = node
        route.fulfill(json={"node": node})


@pytest.fixture
def world(client):
    with client.new_world(name="roaming") as made:
        made.spawn_sphere((0, 1, 0), 0.3)
        yield made


def owner(page):
    return page.locator(".node", has_text="has this world").locator("h3")


def move(page, node):
    page.get_by_label("Node to move to").select_option(node)
    page.get_by_role("button", name="Move", exact=True).click()


@pytest.mark.parametrize("device", [{}, PHONE], ids=["desktop", "phone"])
def test_panel_shows_the_nodes_and_moves_the_world(visit, world, device):
    page = visit(world.viewer_url, allowed="409", **device)
    cluster, nodes = Cluster(page, world), page.locator(".node")
    expect(nodes.locator("h3")).to_have_text(["a", "b", MARKUP, "d"])
    assert page.locator("#panels summary").all_text_contents()[-2:] == ["Cluster", "Help"]
    expect(nodes).to_contain_text(["12 worlds · 62% of 8 threads · 1,536 MB", "leads the store", "up", "down"])
    expect(owner(page)).to_have_text("a")
    expect(page.get_by_label("Node to move to").locator("option")).to_have_text(["b", MARKUP])
    move(page, MARKUP)
    expect(page.locator("#toasts")).to_contain_text(f"{MARKUP} has other numerics")
    assert page.locator("#panels img, #toasts img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]
    assert page.locator("#panels").evaluate("panels => panels.scrollWidth <= panels.clientWidth")
    move(page, "b")
    expect(owner(page)).to_have_text("b")
    assert cluster.owners == {world.id: "b"}


def test_panel_follows_a_failover_and_the_open_world(visit, world, client):
    with client.new_world(name="other") as other:
        page = visit(world.viewer_url, allowed="503")
        cluster = Cluster(page, world)
        expect(owner(page)).to_have_text("a")
        page.get_by_label("World", exact=True).select_option(other.id)
        expect(owner(page)).to_have_text("b")
        cluster.is_down = True
        expect(page.get_by_text("out of date. this node is in a minority")).to_be_visible()
        cluster.is_down, cluster.owners[other.id], cluster.nodes[1]["state"] = False, "a", "draining"
        cluster.store = [{"name": "nats-2", "leader": True, "current": True}]
        expect(owner(page)).to_have_text("a")
        expect(page.locator(".node").nth(1)).to_contain_text("draining")
        expect(page.get_by_text("The store is led by nats-2.")).to_be_visible()
        expect(page.get_by_text("out of date")).to_be_hidden()
        page.close()


def test_grid_page_has_the_panel(visit, client):
    with client.new_world({"systems": {"grid": {"rule": "B3/S23", "width": 16, "height": 16}}}) as world:
        page = visit(f"{client.base_url}/viewer/grid.html?world={world.id}")
        Cluster(page, world)
        expect(owner(page)).to_have_text("a")
        move(page, "b")
        expect(owner(page)).to_have_text("b")
        page.close()


@pytest.mark.parametrize("status", [200, 404])
def test_standalone_server_has_no_panel(visit, world, status):
    page = visit(world.viewer_url, allowed="404")
    alone = {"clustered": False, "node": "local", "nodes": [member("local")], "store": []}
    reply = alone if status == 200 else {"error": {"code": "not_found", "message": "there is no route"}}
    page.route("**/v1/cluster", lambda route: route.fulfill(status=status, json=reply))
    with page.expect_response("**/v1/cluster"):
        page.reload()
    world.step(3)
    expect(page.locator(".caption")).to_contain_text("tick 3")
    assert page.locator("summary", has_text="Cluster").count() == 0
    expect(page.locator("#toasts")).to_be_empty()


def test_frames_come_again_after_the_stream_is_cut(visit, world):
    script = """window.sockets = [];
        window.WebSocket = class extends WebSocket { constructor(url) { super(url); sockets.push(this) } }"""
    page = visit(world.viewer_url, script=script, allowed="503")
    expect(page.locator(".caption")).to_contain_text("tick 0")
    page.route("**/v1/worlds", lambda route: refuse(route, 503, "cluster_unavailable", "failing over"))
    page.evaluate("sockets.at(-1).close()")
    expect(page.locator(".notice")).to_contain_text("Reconnecting")
    world.step(4)
    page.unroute("**/v1/worlds")
    expect(page.locator(".caption")).to_contain_text("tick 4")
    expect(page.locator(".notice")).to_be_hidden()
