from tests.powerbi.making import database, field, layout, package, table


def test_a_model_named_like_one_of_an_earlier_ingest_gets_a_warning(command, tmp_path):
    def ingest(path, name, *options, **parts):
        model = database(table(name, 'PostgreSQL.Database("db", "shop", [Query="SELECT 1 AS id"])', "id"))
        package(tmp_path / path, {"DataModelSchema": model} | parts)
        said = command("ingest", tmp_path / path, *options).stderr
        return [line for line in said.splitlines() if "taken for one" in line]

    report = {"Report/Layout": layout(field("Orders", "id"))}
    assert ingest("a/Shop.pbit", "Orders", **report) == ingest("a/Shop.pbit", "Orders", **report) == []
    assert ingest("a/Shop.v2.pbit", "Orders", **report) == []
    (warning,) = ingest("b/shop.pbit", "Refunds")
    assert f"b/shop.pbit: models.shop was also read from {tmp_path}/a/Shop.pbit, and" in warning
    assert ingest("b/shop.pbit", "Refunds", "--namespace", "powerbi://b") == []
    assert ingest("a/Shop.pbit", "Orders", **report) == []
    assert "reports.Shop was also" in ingest("c/Shop.pbit", "Orders", **report)[1]
