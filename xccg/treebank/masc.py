"""The Penn-style trees of the Manually Annotated Sub-Corpus (Ide et al. 2010)."""

from pathlib import Path

from xccg.grammar.tree import ROOT, Tree, bare_label, fold_tree
from xccg.treebank.documents import SQUARE_BRACKETS, OnError, Splits, read_documents

# MASC has no official split. This one is by whole document, and leaves out the wsj_* files,
# which belong to the Penn Treebank.
_NAMES = {
    "train": """
        110CYL067 110CYL068 110CYL069 110CYL071 110CYL072 110CYL200 111344 111348 111349 111359
        111363 111364 111369 111371 111373 111375 111377 111380 111382 111393 111394 111399 111400
        111404 111406 111410 111422 111424 111425 111428 112C-L014 112C-L015 112C-L016 114423
        114424 114428 114433 114435 114439 114440 114441 114442 114445 114446 114447 114452
        114CUL057 114CUL058 114CUL059 114CUL060 115CVL035 115CVL036 115CVL037 116CUL032 116CUL034
        117CWL008 117CWL009 118CWL049 118CWL050 119CWL041 12174 1401 1402 1403 1468-6708-3-1
        1468-6708-3-3 1471-2091-2-9 1471-230X-2-21 173252 173906 174124 175448 175816 175841 176581
        20000410_nyt-NEW 20000415_apw_eng-NEW 20000424_nyt-NEW 20020731-nyt 210343 211401 211402
        218920 219122 219257 230685 234267 234783 2nd_Gore-Bush 3rd_Bush-Kerry 49059 50307 52201
        52555 52713 52999 53555 54261 54262 54263 54536 54537 602CZL285 8885 9085 9159 9191
        A1.E1-NEW A1.E2-NEW AMC2 Acephalous-Cant-believe Ant_Robot Anti-Terrorist Apply
        Article247_328 ArticleIP_1060 Bartok Bed012 Black_and_white Bmr021 CUP1 CUP2
        Cartoonist_services Day3PMSession Dear_e-mail_user ENRON-pearson-email-25jul02
        Earnings_Season_Underway Effing-Idiot FBI_urgent Fastest_Reader Fermentation_Eminent-Domain
        Fermentation_HR5034 Global_Professional_Directory HistoryJerusalem How_soon-Lebron-James
        IntroHongKong JurassicParkIV-INT JurassicParkIV-Scene_1 JurassicParkIV-Scene_3
        JurassicParkIV-Scene_4 JurassicParkIV-Scene_5 LSC-Protocol_Regarding_Access
        Lessig-court-transcript Madame_White_Snake Mailbox_Upgrade NWF1 NYTnewswire3 NYTnewswire5
        NYTnewswire6 NYTnewswire8 NYTnewswire9 Nathans_Bylichka Ohio_Steel PolkMaria Re_JobOffer
        RindnerBonnie Secret_Shopper Seedbombing SgtCassandra Tupelo-Honey-Cafe Uprooted_Bike
        VOL15_3 WhatToHongKong WhereToHongKong appalachian1 audubon1 blog-monastery
        blog-new-year's-resolutions cable_spool_fort chapter-10 defenders5 detroit easy_money
        enron-thread-159550 fcic_final_report_conclusions guidedogs1 hotel-california hsus4 jokes1
        jokes10 jokes13 jokes14 jokes15 jokes2 jokes3 jokes4 jokes5 jokes6 jokes9
        journal.pbio.0020001 lessig_blog-carbon lists-003-2114716 lists-003-2125109
        lists-003-2144868 lists-003-2148080 lists-003-2152883 lists-003-2173878 lists-003-2180740
        lists-003-2183485 lists-034-10062451 lists-034-10066763 lists-034-10069772
        lists-034-10077455 lists-034-10082707 lists-046-11485666 lists-046-11489622
        lists-046-11493928 lists-046-11506817 lists-046-12119260 lists-046-12122969
        lists-046-12130258 lists-046-12133410 lists-046-12139072 lists-046-12142206
        lists-046-12146425 lists-046-12151335 lists-046-12155427 lists-046-12158926
        lists-046-12162937 littleshelter2 lw1 marine1 pirates record_volume rybczynski-ch3 sucker
        sw2015-ms98-a-trans sw2025-ms98-a-trans.ascii-1-NEW sw2078-UTF16-ms98-a-trans tweets1
        tweets2 ucb1 ucb11 ucb12 ucb14 ucb15 ucb2 ucb21 ucb22 ucb23 ucb24 ucb25 ucb26 ucb28 ucb29
        ucb3 ucb30 ucb31 ucb4 ucb41 ucb45 ucb46 ucb47 ucb48 ucb49 ucb50 ucb51 ucb52 ucb53 ucb54
        ucb6 ucb8 ucb9 united1 warner1 wildlifewatch1 wwf12
    """,
    "dev": """
        111381 112C-L012 113CWL017 114448 114450 116CUL033 12176 1400 1471-213X-1-1
        20000419_apw_eng-NEW 20000815_AFP_ARB.0084.IBM-HA-NEW-en 21257 53536 9066
        A_defense_of_Michael_Moore Acephalous-Internet Article247_327 Article247_66 ArticleIP_1059
        HistoryLasVegas How_soon-Fans IFAW1 NYTnewswire1 NYTnewswire7
        Postal_Rate_Comm-ReportToCongress2002WEB SEO The_Black_Willow Uprooted_Farming-on-Sand
        aspca1 chZ interview_nathan_hole jokes11 jokes8 lists-003-2137010 lists-034-10073419
        pmed.0010029 sw2014-UTF16-ms98-a-trans ucb10 ucb20 ucb40 ucb42 ucb43 vampires
    """,
    "test": """
        110CYL070 111367 111414 112C-L013 113CWL018 118CWL048 12030 1399 175814 219123 221197 23559
        52998 Article247_3500 Article247_400 Article247_500 Env_Prot_Agency-nov1 HistoryGreek
        Homosexuality IntroDublin Italy Laptop_Bags NYTnewswire2 NYTnewswire4 NapierDianne
        ReidSandra alumnifund1 anth_essay_4 att2 audubon2 blog-jet-lag blog-varsity-athletics
        captured_moments ch5 jokes12 jokes16 jokes7 lists-003-2121270 lists-003-2129640
        lists-003-2133315 lists-003-2171003 lists-003-2205935 new_clients rr166
        sw2071-UTF16-ms98-a-trans ucb27 ucb44
    """,
}
DOCUMENTS = {split: names.split() for split, names in _NAMES.items()}

_PHRASES = frozenset({
    "ADJP", "ADVP", "CONJP", "EDITED", "FRAG", "INTJ", "LST", "NAC", "NML", "NP", "NX", "PP", "PRN",
    "PRT", "QP", "RRC", "S", "SBAR", "SBARQ", "SINV", "SQ", "UCP", "VP", "WHADJP", "WHADVP", "WHNP",
    "WHPP", "X", ROOT,
})  # fmt: skip
_PARENTHESES = {"(": "-LRB-", ")": "-RRB-"}


def _normalise_node(node: Tree, children: list[Tree | None]) -> Tree | None:
    label = bare_label(node.label)
    if node.word is None:
        kept = tuple(child for child in children if child is not None)
        return Tree(node.label if label in _PHRASES else "X", kept) if kept else None
    if label == "CODE" and node.word in _PARENTHESES:
        label = _PARENTHESES[node.word]
    if label in ("CODE", "SU"):
        return None
    if label in _PHRASES:  # A phrase label slipped into the place of a tag.
        label = "XX"
    word = SQUARE_BRACKETS.get(node.word, node.word).replace("RSQUO", "'")
    return Tree("''" if label == '"' else label, word=word)


def normalise(tree: Tree) -> Tree:
    """Removes markup and maps stray labels to Penn's. Traces and function tags stay."""
    return fold_tree(tree, _normalise_node) or Tree(ROOT)


def read_splits(folder: Path, on_error: OnError | None = None) -> Splits:
    """The normalised trees of `train`, `dev` and `test`, from files at any depth in `folder`."""
    return read_documents(folder, DOCUMENTS, ".mrg", normalise, on_error)
