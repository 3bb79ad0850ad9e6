"""What a model makes of some invented headlines, by which any model's vectors are put on one scale."""

from typing import NamedTuple

import numpy as np

from storyfold.errors import warn
from storyfold.meaning.encoders.encoder import centred_rows
from storyfold.meaning.encoders.model import Model
from storyfold.meaning.gists import GistMaker
from storyfold.sketch.arrays.dtypes import Float32s

# Each two tell one event, in other words and another language.
_PAIRS = (
    ("Central bank cuts rates as inflation cools", "물가 둔화에 중앙은행 기준금리 인하 결정"),
    ("Strong earthquake topples homes on the coast", "沿海地区发生强震 多栋房屋倒塌"),
    ("총리, 뇌물 의혹 속 전격 사임 발표", "深陷受贿丑闻 总理宣布辞职"),
    ("Late goal wins the cup final for the hosts", "Gastgeber holt den Pokal in letzter Minute"),
    ("Carmaker to close two plants and shed jobs", "自動車大手、2工場を閉鎖し人員削減へ"),
    ("Un cessez-le-feu conclu après des mois de combats", "양측 휴전 합의…수개월 교전 멈춘다"),
    ("El cohete despega con cuatro astronautas", "载人飞船发射升空 四名航天员进入轨道"),
    ("Singer dies at 81 after a long illness", "Скончалась известная певица, ей был 81 год"),
    ("Court fines search giant for stifling rivals", "법원, 검색 대기업 독점 인정…과징금 부과"),
    ("Vaccine trial shows promise against malaria", "新型疟疾疫苗临床试验取得积极结果"),
    ("Lehrer streiken landesweit für mehr Lohn", "全国の教員が賃上げ求めストライキ"),
    ("Police arrest suspect in museum jewel theft", "Vol de bijoux au musée : un homme interpellé"),
)
# Of a pair, by paraphrase-multilingual-MiniLM-L12-v2, to which the scores were fitted.
_USUAL_COSINE = 0.59
_LEAST_COSINE = 0.2
_STRETCHES = (1.0, 1.6)


class Calibration(NamedTuple):
    centre: Float32s  # what all headlines have in common
    stretch: float  # the factor on the model's cosines


def calibrated(maker: GistMaker) -> Calibration:
    """Warns of a named model that cannot match languages. A caller's own encoder is their affair."""
    vectors = np.array(maker.vectors([headline for pair in _PAIRS for headline in pair]))
    centre = vectors.mean(axis=0)
    centred = centred_rows(vectors, centre)
    cosine = float((centred[::2] * centred[1::2]).sum(axis=1).mean())
    if cosine < _LEAST_COSINE and isinstance(maker.encoder, Model):
        warn(
            f"The model {maker.encoder.name} hardly finds headlines alike that tell one event in "
            "two languages, so it will link few stories. Choose a multilingual embedding model."
        )
    stretch = _USUAL_COSINE / cosine if cosine > 0 else 1
    return Calibration(centre, float(np.clip(stretch, *_STRETCHES)))
