#include <gmock/gmock.h>

#include "base/error.hpp"
#include "recording/imported.hpp"

namespace ptool::test {
namespace {

using testing::HasSubstr;

TEST(Mending, EditedRowsGiveTheSameCounts) {
  for (const std::string_view row : {
           "2.000000000;CPU1;1234567;;cpu/event=1,umask=2/;500000000;16.50;;",
           R"("2.0";"CPU1";"1234567";"";"cpu/event=1,umask=2/";"500000000";"16.50";"";"")",
           R"(2.0,CPU1,1234567,,"cpu/event=1,umask=2/",500000000,16.50,,)",
           R"(2,CPU1,"1,234,567",,"cpu/event=1,umask=2/","500,000,000",16.5%)",
           R"("2.0;CPU1;1234567;;cpu/event=1","umask=2/;500000000;16.50;;","")",
           "\u00a02.0;CPU1;1234567;;cpu/event=1, umask=2/;500000000;16.50;;",
           "2.0;CPU1;1234567;;cpu/event=1\tumask=2/;500000000;16.50;;",
           "2.0;CPU1;1234567;;cpu/event=1;umask=2/;500000000;16.50;;",
           "2.0, CPU1, 1234567, , cpu/event=1, umask=2/, 500000000, 16.50, , ",
           "2\tCPU1\t1234567.0\t\t cpu/event=1,umask=2/ \t500000000.0\t16.5",
           "2,0;CPU1;1.234.567;;cpu/event=1,umask=2/;500.000.000;16,5;;;;",
           "2;CPU1;1\u00a0234\u00a0567;;cpu/event=1,umask=2/;500'000'000;16,50 %",
           "2;CPU1;1.234567E+06;;cpu/event=1,umask=2/;500000000;1.65e1",
       }) {
    for (const std::string_view end : {"\n", "\r", "\r\n;;;\r\n"}) {
      SCOPED_TRACE(row);
      const Imported imported = import_text(std::string{row}.append(end));
      EXPECT_EQ(imported.cells(), "2: CPU1 cpu/event=1,umask=2/=1234567");
      EXPECT_FLOAT_EQ(imported.windows.at(0).at(0, 0).share, 0.165F);
      EXPECT_FLOAT_EQ(imported.windows.at(0).at(0, 0).seconds, 0.5F);
      EXPECT_EQ(imported.notices, "");
    }
  }
}

TEST(Mending, ReturnsEndLines) { EXPECT_EQ(import_text("5;;a;9;100.00;;\r6;;b;9;100.00;;\r").cells(), "0: a=5 b=6"); }

TEST(Mending, ReturnsEndLinesOfCpuinfo) {
  const TempFolder folder;
  const std::string cpuinfo =
      folder.write("cpuinfo", "processor : 0\rvendor_id : GenuineIntel\rcpu family : 6\rmodel : 143\r");
  const Imported imported{{.path = folder.write("run.csv", "5;;a;9;100.00\n"), .cpuinfo_path = cpuinfo}};
  EXPECT_EQ(imported.info.machine.cpus.size(), 1);
}

TEST(Mending, AWorkloadsOutputIsSkipped) {
  const Imported imported = import_text("1;5;;a;9;100\ndone, 3 files, 2 errors\n7;ok;job;3;4\n2;6;;a;9;100\n");
  EXPECT_EQ(imported.cells(), "1: a=5 | 2: a=6");
  EXPECT_THAT(imported.notices, HasSubstr("run.csv:2: skipped 2 lines"));
}

TEST(Mending, TheRowSettlesWhatAMarkMeans) {
  EXPECT_EQ(import_text("1.0;5;;a;9;100,00\n2.0;1.234;;a;9;100,00\n").cells(), "1: a=5 | 2: a=1234");
  EXPECT_EQ(import_text("1.234;;a;9;100.00\n1,234;;b;9;100.00\n").cells(), "0: a=1.234 b=1234");
  EXPECT_EQ(import_text("1,234;;a;9,000,000;100\n").cells(), "0: a=1234");
}

TEST(Mending, DoubtfulNumbersAreRefused) {
  const auto refusal = [](std::string_view text) { return error_of([&] { import_text(text); }); };
  EXPECT_THAT(refusal("5;;a;9;100\n1.234;;b;9;100\n"), HasSubstr("run.csv:2: '1.234' may have decimals"));
  EXPECT_THAT(refusal("1.000.500.000;5;;a;9;100\n"), HasSubstr("lost its decimal point"));
}

TEST(Mending, RoundingIsReported) {
  const Imported imported = import_text("5;;a;9;100\n1,23E+11;;b;9;100\n");
  EXPECT_EQ(imported.sum("b"), 123e9);
  EXPECT_THAT(imported.notices, HasSubstr("run.csv:2: numbers in scientific notation have lost digits"));
}

TEST(Mending, TheHeaderSurvives) {
  for (const std::string_view header : {
           "# ptool-recording: 1;;;\n;;;\n# host: box;;;\n# cpus: 0,2;;;\n",
           "# ptool-recording: 1,,\n# host: box,,\n\"# cpus: 0,2\",,\n",
           "\"# ptool-recording: 1\"\n\"# host: box\"\n\"# cpus: 0\",\"2\"\n",
           "sep=;\nMy run\n\n# ptool-recording: 1\n# host: box\n# cpus: 0,2\n",
       }) {
    SCOPED_TRACE(header);
    const Imported imported = import_text(std::string{header} + "5;;a;9;100\n");
    EXPECT_EQ(imported.info.machine.host, "box");
    EXPECT_THAT(imported.info.cpus, testing::ElementsAre(0, 2));
    EXPECT_EQ(imported.notices.find("skipped 2 lines") != std::string::npos, header.starts_with("sep"));
  }
}

}  // namespace
}  // namespace ptool::test
