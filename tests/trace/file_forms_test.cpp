// A file as people really save or type it gives the result of a clean one.

#include "support/harness.h"
#include "support/text.h"

namespace mpitrace::test {
namespace {

class FileForms : public ::testing::Test {
 protected:
  void expect_clean(std::string_view form, std::string_view name = "trace.json") const {
    EXPECT_EQ(Report(scratch.write(name, form)).numbers(), clean) << form;
  }

  /// Returns the text of each rank's file, whose calls have no "rank".
  std::vector<std::string> per_rank_files(bool with_rank_in_header) const {
    std::vector<std::string> files;
    for (int rank = 0; rank < 4; ++rank) {
      Json own_header = header;
      if (with_rank_in_header) own_header["rank"] = rank;
      files.push_back(own_header.dump() + "\n");
    }
    for (Json call : document["calls"]) {
      std::string& file = files[call["rank"].get<size_t>()];
      call.erase("rank");
      file += call.dump() + "\n";
    }
    return files;
  }

  Scratch scratch;
  std::string text = read_file(sample("darray-exchange.json"));
  Json document = Json::parse(text);
  Json header = {{"world_size", 4}, {"implementation", "mpich"}};
  std::string lines = converted(sample("darray-exchange.json"));
  Json clean = Report(sample("darray-exchange.json")).numbers();
};

TEST_F(FileForms, line_ends_blanks_and_a_byte_order_mark) {
  for (const std::string& form : {text, lines}) {
    expect_clean("\xef\xbb\xbf" + replaced(form, "\n", "\r\n"));
    expect_clean("\n\n" + replaced(form, "\n", " \t\n\n"));
    expect_clean(trim(form));
  }
}

TEST_F(FileForms, sorted_keys_on_one_line_or_many) {
  expect_clean(document.dump());
  expect_clean(document.dump(2), "named-as-lines.jsonl");
  std::string pretty_lines;
  for (const Json& line : parse_lines(lines)) pretty_lines += line.dump(4) + "\n";
  expect_clean(pretty_lines);
}

TEST_F(FileForms, a_bare_array_has_the_same_calls) {
  EXPECT_EQ(analyze_text(document["calls"].dump(1))["calls"], clean["calls"]);
}

TEST_F(FileForms, numbers_and_names_in_other_spellings) {
  expect_clean(
      replaced(replaced(replaced(lines, "\"sendcount\":1,", "\"sendcount\":true,"), ":70,", ":\"70\","),
               ":4,", ":4.0,"));
  expect_clean(replaced(replaced(lines, "MPI_Sendrecv", "pmpi_sendrecv_"), "MPI_DOUBLE", "mpi_double"));
  expect_clean(replaced(replaced(lines, "\"call\"", "\"Call\""), "\"dest\"", R"("unknown":{"a":[]},"DEST")"));
}

TEST_F(FileForms, per_rank_files_among_strays_or_joined_with_cat) {
  const std::vector<std::string> files = per_rank_files(false);
  for (size_t rank = 0; rank < files.size(); ++rank)
    scratch.write("mon dossier été/rank" + std::to_string(rank) + ".jsonl", files[rank]);
  for (const char* stray : {"README.txt", ".DS_Store", "job.1234.log", "rank0.jsonl~", "notes/rank9.jsonl"})
    scratch.write(std::string("mon dossier été/") + stray, "hello\n");
  scratch.write("mon dossier été/report.json", clean.dump());
  EXPECT_EQ(Report(scratch / "mon dossier été").numbers(), clean);
  std::string joined;
  for (const std::string& file : per_rank_files(true)) joined += "\xef\xbb\xbf" + file;
  expect_clean(joined);
}

TEST_F(FileForms, compressed_or_piped_in_any_locale) {
  scratch.write("t", lines);
  for (const char* command :
       {"gzip -k t && mpitrace-size t.gz", "zstd -q <t | mpitrace-size -", "mpitrace-size <(cat t)",
        "(head -5 t | gzip; tail -n +6 t | gzip) | LC_ALL=de_DE.UTF-8 mpitrace-size -"}) {
    EXPECT_EQ(Json::parse(shell(command + std::string(" -f json"), scratch).out), clean) << command;
  }
}

TEST_F(FileForms, labels_keep_their_spaces_and_accents) {
  EXPECT_EQ(analyze_text(replaced(lines, "tile", "tuile é 1"))["types"][0]["name"], "tuile é 1");
}

TEST_F(FileForms, what_is_not_a_trace_is_named) {
  using std::string_literals::operator""s;
  const std::pair<std::string, std::string> refusals[] = {{"\xff\xfe{\0\"\0"s, "UTF-16"},
                                                          {"\x03\x42OTF2\0\0\0"s, "OTF2"},
                                                          {clean.dump(), "saved report"},
                                                          {clean.dump(2), "saved report"},
                                                          {clean["calls"][1].dump(), "saved report"},
                                                          {"", "is empty"},
                                                          {"BZh91AY", "neither gzip nor zstd"},
                                                          {"hello\n", "is not a trace"},
                                                          {"{}", "is not a trace"}};
  for (const auto& [bytes, explanation] : refusals)
    EXPECT_THAT(refusal_of(scratch.write("file", bytes)), HasSubstr(explanation));
  EXPECT_THAT(analyze_text(replaced(lines, "tile", "caf\xe9")).message("damaged-trace"),
              HasSubstr("isn't UTF-8"));
}

TEST_F(FileForms, a_mistyped_implementation_gets_a_hint) {
  EXPECT_THAT(refusal_of(scratch.write("t", replaced(lines, "mpich", "mpihc"))),
              HasSubstr("did you mean mpich?"));
}

}  // namespace
}  // namespace mpitrace::test
