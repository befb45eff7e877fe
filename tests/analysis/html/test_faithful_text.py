import pytest

from tests.analysis.html.test_document import texts, urls
from topicspider.analysis.html.document import Document

MATHML = "<math><semantics><mi>v</mi><annotation encoding='application/x-tex'>v=4t</annotation></semantics></math>"
CODE = "if a:\n\n    b(1)"


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("2<sup>30</sup> bytes", "2^30 bytes"),
        ("10<sup>-3</sup>5 and 2<sup>n+1</sup>", "10^-3 5 and 2^(n+1)"),
        ("2<sup>2<sup>n</sup></sup>", "2^(2^n)"),
        ('7<span style="vertical-align: super">2</span>', "7^2"),
        ("the 21<sup>st</sup> Acme<sup>®</sup>", "the 21st Acme®"),
        ("H<sub>2</sub>O, log<sub>2</sub>8, 101<sub>2</sub>, x<sub>i</sub>", "H₂O, log₂ 8, 101_2, x_i"),
        ('3<span class="frac">1⁄2</span>, 3<i>1</i>⁄<i>2</i>, <b>2</b>15⁄16', "3 1⁄2, 3 1⁄2, 2 15⁄16"),
        ('3<span class="frac">1/2</span> <b>3</b>1/2', "3 1/2 31/2"),
        ("31⁄2, <b>1</b>0⁄12, <b>2</b>5⁄4, 1⁄<b>1</b>6", "31⁄2, 10⁄12, 25⁄4, 1⁄16"),
        ("1<sup>1</sup>/<sub>2</sub> cups", "1 1/2 cups"),
        ('in 1990<sup><a href="#n">3</a></sup> or 7<a href="#m"><sup>4</sup></a>', "in 1990[3] or 7[4]"),
        ('5<sup>[2]</sup> and 6<a class="footnote-ref" href="#n">1</a>', "5[2] and 6[1]"),
        (
            "2020<sup>1 This is small print, and it is no exponent.</sup>",
            "2020 1 This is small print, and it is no exponent.",
        ),
        ('<del>480</del> <s>4</s> <b style="text-decoration:line-through">5</b> <ins>350</ins>', "350"),
        ('<b style="text-decoration:underline">48</b><b>0</b>', "480"),
        (f'<span class="katex"><span>{MATHML}</span><span aria-hidden="true">v=4t</span></span>', "$v=4t$"),
        ('<span class="mwe-math-element"><math alttext="{\\displaystyle a^2}"></math><img alt="a"></span>', "$a^2$"),
        ('<span class="MathJax">a2</span><script type="math/tex">a^2</script>', "$a^2$"),
        ("<math><mfrac><mn>1</mn><msup><mn>2</mn><mn>3</mn></msup></mfrac></math>", "$\\frac{1}{2^{3}}$"),
        (
            '<span class="math">\\(a_1\\)</span> <img class="latex" alt="b^2"> <i class="math">sums</i>',
            "$a_1$ $b^2$ sums",
        ),
        ("<ruby>望<rp>(</rp><rt>ぼう</rt></ruby><ruby>遠<rt>えん</rt></ruby>", "望遠"),
        ('<i class="material-icons">check_circle</i>Open<span aria-hidden="true">star</span>now', "Open now"),
        ('<b aria-label="Hi"><i aria-hidden="true">H</i><i aria-hidden="true">i</i></b>', "Hi"),
        ('For <span class="sr-only">$19.99</span><span aria-hidden="true">$19<sup>99</sup></span>', "For $19.99"),
        ('For <span aria-hidden="true">$19</span>', "For $19"),
        ('<a href="x">Map<span class="sr-only">opens a tab</span></a>', "Map"),
        ('<span class="facts-item">1994</span><span class="facts-item">2h 22m</span>', "1994 2h 22m"),
        ('<span class="itemised">19</span><span class="itemised">94</span>', "1994"),
        ('<span class="sr-only">Yes</span>', "Yes"),
        ('1<span hidden><b>7</b></span>2<span style="display:block">3</span>4<img>5', "12 3 4 5"),
        ('<span class="name">Ann Lee</span><span class="role">Editor</span>', "Ann Lee Editor"),
        ('<span class="dollars">19</span><span class="cents">99</span>', "19 99"),
        (
            '<u class="digit">1</u><u class="digit">9</u> <u class="cap">T</u><u class="rest">he</u>',
            "19 The",
        ),
        ('<a href="x">Cere</a><a href="x">mony</a>', "Ceremony"),
        (
            '<a href="x">Ann Lee</a><em>Tides</em> <code>get</code><i>Name</i> <b>Mc</b><b>Kay</b>',
            "Ann Lee Tides getName McKay",
        ),
        ("10<sup>−</sup><sup>3</sup> g, 2<sup><del>3</del>4</sup>, SO<sub>4</sub><sup>2</sup>", "10^−3 g, 2^4, SO₄^2"),
        ('10<span class="superscript">6</span> H<span class="subscript">2</span>O', "10^6 H₂O"),
        ('in 1990<a href="#n">1</a>, page <a href="#p">2</a>, A<a href="/4">4</a>', "in 1990[1], page 2, A4"),
        ("5<del> or </del>6 colo<del>u</del>r", "5 6 color"),
        ('<i aria-hidden="true">−</i>5, <i aria-hidden="true">$</i>6 <i aria-hidden="true">»</i>', "−5, $6"),
        ('see line <span class="line-number">42</span>', "see line 42"),
        ('<span class="math">\\(a\\) and \\(b\\)</span>', "\\(a\\) and \\(b\\)"),
        ('<script type="math/tex">a % why\n+ 1\\%</script>', "$a + 1\\%$"),
        ('<mjx-container><mjx-math data-latex="10^3"><mjx-c>10</mjx-c>3</mjx-math></mjx-container>', "$10^3$"),
        ('<img class="mwe-math-fallback-image-inline" alt="{\\displaystyle x^2}">', "$x^2$"),
        ("<math><mmultiscripts><mi>C</mi><mprescripts/><mn>6</mn><mn>14</mn></mmultiscripts></math>", "${}_{6}^{14}C$"),
        ('<math><mfrac linethickness="0"><mi>n</mi><mi>k</mi></mfrac></math>', "${n \\atop k}$"),
        ('<math><mfrac linethickness="0.5px"><mi>n</mi><mi>k</mi></mfrac></math>', "$\\frac{n}{k}$"),
        ("<math><mi>sin</mi><mo>\u2061</mo><mn>5</mn><mo>%</mo></math>", "$sin 5\\%$"),
        ('<math><menclose notation="updiagonalstrike"><mn>3</mn></menclose></math>', "$\\cancel{3}$"),
        ("break&shy;wa\u200bter", "breakwater"),
    ],
)
def test_a_line_says_what_the_page_shows(html, text):
    assert texts(f"<p>{html}</p>") == [text]


def lines(template):
    return "".join(template.format(n=n, line=line) for n, line in enumerate(CODE.split("\n"), 1))


@pytest.mark.parametrize(
    "html",
    [
        "<pre>" + lines('<span class="linenos">{n}</span>{line}\n') + "</pre>",
        "<pre>" + lines('<span style="user-select:none">{n} </span>{line}\n') + "<button>Copy</button></pre>",
        '<pre class="line-numbers">' + lines('<span class="line">{line}</span>\n') + "</pre>",
        '<pre><ol class="linenums">' + lines("<li>{line}</li>") + "</ol></pre>",
        "<pre>" + lines('<div class="line">{line}</div>') + "</pre>",
        f"<table><tr><td><pre>1\n2\n3</pre></td>\n<td><pre>{CODE}</pre></td></tr></table>",
        f'<table><tr><td class="gutter">1<br>2<br>3<td class="code">{lines("<div class=line>{line}</div>")}</table>',
        "<table>" + lines('<tr>\n <td class="blob-num"></td>\n <td class="blob-code">{line}</td></tr>') + "</table>",
        '<pre>if a:\n\n    b(<span class="hljs-number">1</span>)</pre>',
        f'<div><div class="line-numbers">1<br>2<br>3</div><div><code>{CODE}</code></div></div>',
        "<pre>" + lines('<i aria-hidden="true">{n}</i>{line}<del>old</del>\n') + "</pre>",
        '<div class="fragment">' + lines('<div class="line"><span class="lineno"> {n}</span>{line}</div>\n') + "</div>",
        '<div class="dp-highlighter"><ol>' + lines("<li>{line}</li>") + "</ol></div>",
        f'<pre><code>{CODE}</code><ul class="pre-numbering"><li>1<li>2<li>3</ul></pre>',
        "<pre>" + lines('<a href="#{n}" data-nosnippet>{n}</a>{line}\n') + "</pre>",
        "<pre>" + lines("<div><span>{n}</span><div>{line}\n</div></div>") + "</pre>",
        "<pre><div>if a:</div><div>\n</div><div>    b(1)</div></pre>",
        f'<pre>{CODE}<b style="display:none">7</b><b style="text-decoration:line-through">8</b></pre>',
        f'<code style="white-space: pre">{CODE}</code>',
    ],
)
def test_code_keeps_its_lines_and_loses_their_numbers(html):
    assert [(block.tag, block.text) for block in Document(html).blocks] == [("pre", CODE)]


def test_numbers_in_code_that_do_not_count_stay():
    assert texts("<pre><div><b>10</b><div>a</div></div><div><b>20</b><div>b</div></div></pre>") == ["10\na\n20\nb"]


def test_exponents_in_code_keep_their_extent():
    assert texts("<pre>2<sup>n+1</sup> - 2<sup>3</sup>4</pre>") == ["2^(n+1) - 2^3 4"]


def test_a_tick_that_fills_a_cell_is_no_decoration():
    tick = '<i aria-hidden="true">✓</i>'
    assert texts(f"<table><tr><td>{tick} Wifi<td>{tick}</table>") == ["Wifi", "✓"]


def test_a_numbered_table_is_not_code():
    assert texts('<table><tr><td class="line-no">1<td>Bus<tr><td>2<td>Tram</table>') == ["1", "Bus", "2", "Tram"]


def test_links_are_followed_from_what_is_left_out_and_from_code():
    html = '<del><a href="/a">a</a></del><a aria-hidden="true" href="/b">b</a><pre><a href="/c">c</a></pre>'
    assert urls(html) == [f"http://example.org/{name}" for name in "abc"]


def test_embedded_documents_neighbours_and_translations_are_links():
    wanted = '<embed src="/a.pdf"><object data="/b"><a href="/c">c</a></object><link rel="Next" href="/d">'
    others = '<embed src="/x.swf"><object data="/x" type="video/mp4"></object><link rel="alternate" href="/x">'
    feed = '<link rel="alternate" hreflang="fr" type="application/rss+xml" href="/x">'
    html = f'{wanted}{others}{feed}<link rel="alternate" hreflang="fr" href="/e">'
    assert urls(html) == [f"http://example.org/{name}" for name in ("a.pdf", "b", "c", "d", "e")]
