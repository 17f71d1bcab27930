"""What other products export loads with no flags. The rows are made up."""

from tests.files.helpers import stored


def test_commas_and_quotes_belong_to_a_plain_lists_titles(load):
    titles = [
        "Up, Up and Away",
        '"Quoted" Life',
        'Say "when',
        "10,000 Bells",
        "Name, Rank",
        "[REC]",
    ]
    for name in ("list.txt", "list.csv", "-"):
        summary = load("\n".join(titles), name)
        assert stored() == titles
        assert summary.remarks() == ["Read as a plain list of titles."]


def test_imdb_is_keyed_by_const_and_ranked_by_votes(load):
    summary = load(
        "Const,Your Rating,Date Rated,Title,Original Title,URL,Title Type,IMDb Rating,"
        "Runtime (mins),Year,Genres,Num Votes,Release Date,Directors\n"
        'tt01,8,2024-01-02,Tide,Marée,https://a.test/1,Movie,6.3,137,1984,"Drama, War",180,,X\n'
        "tt02,9,2024-01-03,Tide,Tide,https://a.test/2,Movie,8.0,155,2021,Drama,900,,Y\n"
        "tt03,7,2024-01-04,0451,0451,https://a.test/3,Short,8.2,19,2019,War,70,,Z\n"
    )
    assert stored("key", "title", "detail", "popularity", "aliases", "category") == [
        ("tt01", "Tide", "1984", 180, "Marée", "Movie"),
        ("tt02", "Tide", "2021", 900, "", "Movie"),
        ("tt03", "0451", "2019", 70, "", "Short"),
    ]
    assert "key from “Const”" in summary.remarks()[0]
    assert "popularity from “Num Votes”" in summary.remarks()[0]


def test_letterboxds_rating_is_no_popularity(load):
    load("Date,Name,Year,Letterboxd URI,Rating\n2024-01-02,Tide,1984,https://a.test/x,4.5\n")
    assert stored("title", "detail", "url", "popularity") == [
        ("Tide", "1984", "https://a.test/x", 0)
    ]


def test_search_console_has_line_breaks_inside_cells(load):
    load(
        "Top queries,Clicks,Impressions,CTR,Position\n"
        '"red\r\nkite",12,300,4%,3.25\nblue kite,3,90,3.33%,8.1\n'
    )
    assert stored("title", "popularity") == [("red kite", 12), ("blue kite", 3)]


def test_shopifys_variant_rows_are_skipped_and_counted(load):
    summary = load(
        "Handle,Title,Body (HTML),Vendor,Type,Option1 Name,Variant SKU,Image Src,SEO Title\n"
        f'desk,Maple Desk,"<p class=""a"">{"wood, " * 30_000}\n</p>",Oy,Desks,Size,D1,/d.png,Buy\n'
        "desk,,,,,,D2,/e.png,\ndesk,,,,,,D3,,\n"
    )
    assert stored("key", "title", "category", "image") == [
        ("desk", "Maple Desk", "Desks", "/d.png")
    ]
    assert (summary.added, summary.skipped) == (1, 2)
    assert "Rows without a title: 2." in summary.remarks()


def test_a_spreadsheet_with_a_heading_and_decimal_commas(load):
    summary = load(
        "\ufeffFilms we like;;\r\n;;\r\nTitle;Year;Popularity\r\nLow\xa0Tide\xa0;1984;1.234,5\r\n"
        ";;\r\n\r\nKite;2021;12\xa0000\r\nMoth;;1.500\r\n;;\r\n"
    )
    assert stored("title", "detail", "popularity") == [
        ("Low Tide", "1984", 1234.5),
        ("Kite", "2021", 12000),
        ("Moth", "", 1500),
    ]
    assert summary.skipped == 0
