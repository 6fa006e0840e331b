import numpy as np
import pyarrow as pa
import pytest

from ssac.datasets.tables import Table, column_kinds
from ssac.datasets.tables.guesses.kinds import kind_of_strings

WORDS = {
    "Chinese": "足球 比赛 冠军 教练 市场 银行 投资 利率 经济 球队",
    "Japanese": "とても きれい です サイズ ちょうど よかった また 買い ます しかし",
    "Thai": "ฟุตบอล การแข่งขัน ประตู โค้ช ตลาด ดอกเบี้ย เศรษฐกิจ ธนาคาร ลงทุน แชมป์",
    "Lao": "ສະບາຍດີ ຂອບໃຈ ຕະຫຼາດ ທະນາຄານ ເຂົ້າ ໂຮງຮຽນ ປະເທດ ເງິນ ອາຫານ ເຮືອນ",
    "Khmer": "សួស្តី អរគុណ ផ្សារ ធនាគារ សាលារៀន ប្រទេស អាហារ ផ្ទះ ការងារ គ្រួសារ",
}
KOREAN = "배송이 빠르고 품질이 좋아요 가격이 비싸요 다시 구매할게요 포장이 별로예요"
QUERIES = "invoice fee refund billing crash slow login error update charge"
GOODS = "Cotton Shirt Steel Kettle Wireless Mouse Leather Wallet Garden Hose"
GIVEN = [first + last for first in ("An", "Be", "Ca", "Do", "El", "Fi") for last in ("na", "ra", "lo", "mir", "ssa")]
FAMILY = [first + last for first in ("Ash", "Black", "Cold", "Wood", "Fair") for last in ("ton", "well", "man", "by")]


def drawn(*vocabularies, joiner=" ", n_rows=200):
    rng = np.random.default_rng(0)
    words = [rng.choice(words.split() if isinstance(words, str) else words, n_rows) for words in vocabularies]
    return [joiner.join(row) for row in zip(*words, strict=True)]


def kind(cells, name="a"):
    (found,) = column_kinds(Table.of({name: cells}))
    assert kind_of_strings(pa.array([*cells, None], pa.large_string()), name).name == found
    return found


@pytest.mark.parametrize("n_words", [3, 8, 60])
@pytest.mark.parametrize("language", WORDS)
def test_text_with_no_spaces(language, n_words):
    assert kind(drawn(*[WORDS[language]] * n_words, joiner="")) == "text"


@pytest.mark.parametrize("n_rows", [100, 200, 5000])
@pytest.mark.parametrize(("words", "name"), [(KOREAN, "a"), (QUERIES, "subject"), (GOODS, "product_name")])
def test_two_words(words, name, n_rows):
    assert kind(drawn(words, words, n_rows=n_rows), name) == "text"


NO_TEXT = {
    "a": drawn(GIVEN, FAMILY, n_rows=40),
    "b": [name.upper() for name in drawn(GIVEN, FAMILY, n_rows=40)],
    "customer": [name.lower() for name in drawn(GIVEN, FAMILY, n_rows=40)],
    "Name": drawn(GIVEN, GIVEN, ["van", "de"], FAMILY),
    "c": drawn("王 李 张 刘 陈 杨 黄 赵", *["伟 芳 娜 敏 静 丽 强 磊 军 洋 勇 艳 杰"] * 2, joiner="", n_rows=60),
    "氏名": drawn("山 田 中 川 木 村", "本 野 井 原", "太 健 花 美 一", "郎 子 介 香", joiner="", n_rows=40),
    "mail": [f"{name} <{name.replace(' ', '.')}@example.org>" for name in drawn(GIVEN, GIVEN, FAMILY)],
    "ticket": [f"PC {17000 + 7 * row}" for row in range(200)],
    "account": [f"GB{row:02} NWBK 6016 {row:04}" for row in range(200)],
}


@pytest.mark.parametrize("name", NO_TEXT)
def test_names_addresses_and_ids(name):
    assert kind(NO_TEXT[name], name) == "identifier"


@pytest.mark.parametrize("answers", [drawn(*[QUERIES] * 12, n_rows=12), drawn(*[WORDS["Thai"]] * 9, n_rows=4)])
def test_a_few_long_answers_are_levels(answers):
    assert kind(answers * 20) == "nominal"
