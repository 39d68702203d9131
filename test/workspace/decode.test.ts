import { createHash } from "node:crypto";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { decode } from "../../src/workspace/decode.ts";
import { openReview } from "../support/review.ts";
import { numbered, SEEDED, workspace } from "../support/scratch.ts";

const bytesOf = (latin1) => Buffer.from(latin1, "latin1");
const inSource = (words) => `${numbered(900)}const label = "${words}";\n${numbered(900)}`;

/** An encoding, and a line before and after an edit. */
const EDITS = [
  ["windows-1252", "café", "cafè"],
  ["windows-1252", "Größe ändern", "“Größe” – 5 €"],
  ["windows-1250", "Soubor nebyl uložen", "Příliš žluťoučký kůň"],
  ["windows-1251", "Ошибка", "Не удалось открыть файл"],
  ["KOI8-R", "Ошибка", "Не удалось открыть файл"],
  ["Shift_JIS", "設定", "ファイルを表示できません"],
  ["EUC-JP", "こんにちは世界", "ファイルを開けません"],
  ["GBK", "无法打开文件", "读取用户的配置信息"],
  ["Big5", "無法開啟檔案", "讀取使用者的設定資訊"],
  ["EUC-KR", "파일을 열 수 없습니다", "똠양꿍 파일을 열 수 없습니다"],
  ["windows-1253", "Το αρχείο δεν βρέθηκε", "Το αρχείο αποθηκεύτηκε"],
  ["windows-1255", "הקובץ לא נמצא", "הקובץ נשמר בהצלחה"],
  ["windows-1256", "لم يتم العثور على الملف", "تم حفظ الملف بنجاح"],
];

test.each(EDITS)(
  "%s is read right, in one short line and as the only such line in a long file (%s)",
  (name, ...lines) => {
    for (const text of lines.flatMap((line) => [`${line}\n`, inSource(line)])) {
      const content = decode(iconv.encode(text, name));
      expect(content.text).toBe(text);
      expect(iconv.encode(text, content.encoding)).toEqual(iconv.encode(text, name));
    }
  },
);

test.each([
  ["UTF-8", false],
  ["UTF-8", true],
  ["UTF-16LE", true],
  ["UTF-16BE", true],
])("%s (byte order mark: %s) is read with every kind of line end, in any script", (encoding, bom) => {
  for (const [lineEnds, end] of Object.entries({ LF: "\n", CRLF: "\r\n", CR: "\r" })) {
    const text = "é\n日本語 \ufffd\nשלום 😀\n";
    const bytes = iconv.encode(text.replaceAll("\n", end), encoding, { addBOM: bom });
    expect(decode(bytes)).toEqual({ kind: "text", size: bytes.length, text, encoding, bom, lineEnds });
  }
  expect(decode(iconv.encode("日本語", encoding, { addBOM: bom })).text).toBe("日本語");
});

test("a review shows the same lines and counts for each edit as for its UTF-8 twin", async () => {
  const saved = [...EDITS, ["UTF-16LE", "\u00e9", "語"], ["UTF-16BE", "\u00e9", "語"]];
  const files = (side) =>
    Object.fromEntries(
      saved.flatMap(([name, ...lines], index) => {
        const text = `first\n${lines[side]}\nlast\n`;
        const bytes = iconv.encode(text.replaceAll("\n", "\r\n"), name, { addBOM: name.startsWith("UTF") });
        return [
          [`saved-${index}`, bytes],
          [`twin-${index}`, text],
        ];
      }),
    );
  const place = workspace(files(0));
  place.repo.write(files(1));
  const page = await openReview(place);
  const shown = async (path) => [
    (await page.read(path, "reviewed")).text,
    (await page.read(path, "current")).text,
    page.files.get(path).reviewed.lines,
  ];
  await expect.poll(() => [...page.files.values()].every((file) => file.reviewed.lines)).toBe(true);
  for (const index of saved.keys()) expect(await shown(`saved-${index}`)).toEqual(await shown(`twin-${index}`));
});

test("a stray CR starts no line, and mixed line ends are named", () => {
  expect(decode(bytesOf("a\rb\r\nc\n"))).toMatchObject({ text: "a␍b\nc\n", lineEnds: "mixed" });
});

test.each([
  ["after a UTF-8 mark", bytesOf("\xef\xbb\xbf")],
  ["far into UTF-8", Buffer.from("é\n".repeat(9000))],
  ["far into Shift_JIS", iconv.encode("ファイルを開けません\n".repeat(2000), "Shift_JIS")],
])("invalid bytes %s are spelled out, so that a change in them shows", (_, start) => {
  const [a, b] = ["\xfe", "\xff"].map((byte) => decode(Buffer.concat([start, bytesOf(`x${byte} y\n`)])));
  expect([a.text, b.text]).toEqual(["fe", "ff"].map((hex) => `${decode(start).text}x\\x${hex} y\n`));
  expect(a.bom).toBe(decode(start).bom);
});

test("UTF-32, and UTF-16 that has no mark or is cut short, are binary", () => {
  const files = [iconv.encode("\ufeffa\n", "UTF-32LE"), iconv.encode("a\n", "UTF-16LE"), bytesOf("\xff\xfea\0b")];
  expect(files.map((bytes) => decode(bytes).kind)).toEqual(["binary", "binary", "binary"]);
});

test("any bytes can be decoded, and changing one of them changes the text or its encoding", () => {
  const starts = ["", "", "\xff\xfe", "\xfe\xff", "\xef\xbb\xbf", "\x1b$B", "\x1b$)C"].map(bytesOf);
  for (let run = 0; run < 3000; run++) {
    const noise = createHash("sha256").update(`${SEEDED.seed} ${run}`).digest();
    const [a, b] = [0x80, 0x81].map((bits) =>
      decode(Buffer.concat([starts[run % starts.length], noise.subarray(1, run % 32), Buffer.of(noise[0] ^ bits)])),
    );
    if (a.kind === "text") expect(a, `run ${run}`).not.toEqual(b);
  }
});
