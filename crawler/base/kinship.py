"""How the pages of a family are related, and what their languages are called."""

from enum import IntEnum

# What the speakers of each language call it.
LANGUAGE_NAMES = dict(
    entry.split(" ", 1)
    for entry in (
        "af Afrikaans,ar العربية,az Azərbaycanca,be Беларуская,bg Български,bn বাংলা,bs Bosanski,ca Català,"
        "cs Čeština,cy Cymraeg,da Dansk,de Deutsch,el Ελληνικά,en English,eo Esperanto,es Español,et Eesti,"
        "eu Euskara,fa فارسی,fi Suomi,fr Français,ga Gaeilge,gl Galego,he עברית,hi हिन्दी,hr Hrvatski,"
        "hu Magyar,hy Հայերեն,id Bahasa Indonesia,is Íslenska,it Italiano,ja 日本語,ka ქართული,"
        "kk Қазақша,ko 한국어,"
        "lt Lietuvių,lv Latviešu,mk Македонски,ms Bahasa Melayu,nb Norsk bokmål,ne नेपाली,nl Nederlands,"
        "nn Norsk nynorsk,no Norsk,pl Polski,pt Português,ro Română,ru Русский,sk Slovenčina,sl Slovenščina,"
        "sq Shqip,sr Српски,sv Svenska,sw Kiswahili,ta தமிழ்,te తెలుగు,th ไทย,tr Türkçe,uk Українська,ur اردو,"
        "uz Oʻzbekcha,vi Tiếng Việt,zh 中文"
    ).split(",")
)


class Relation(IntEnum):
    """What the pages of a family are to each other."""

    VERSION = 0
    TRANSLATION = 1
    THREAD = 2
    PAGE = 3  # numbered pages of one list or article
    COPY = 4
