// The adapter protocol for real LLVM: one JSON request per line in, one reply per line out.

#include "coverage.h"
#include "driver.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/raw_ostream.h"

#include <cstdio>
#include <cstdlib>
#include <string>
#include <unistd.h>
#include <vector>

#ifdef __GLIBC__
#include <malloc.h>
#endif

using namespace llvm;

namespace llconform {

// Function-local, because the suites' static objects may be constructed before this file's.
static StringMap<Operation::Handler> &handlers() {
  static StringMap<Operation::Handler> Handlers;
  return Handlers;
}

static std::vector<std::string> &suitesWantingIR() {
  static std::vector<std::string> Suites;
  return Suites;
}

Operation::Operation(StringRef Name, Handler Handle) { handlers()[Name] = Handle; }

WantsIR::WantsIR(StringRef Suite) { suitesWantingIR().push_back(Suite.str()); }

Error unsupported(const Twine &Reason) {
  return make_error<StringError>(Reason, inconvertibleErrorCode());
}

void badRequest(const Twine &Problem) {
  errs() << "llconform driver: bad request: " << Problem << "\n";
  std::_Exit(2);
}

json::Value jsonText(StringRef Bytes) {
  return json::isUTF8(Bytes) ? Bytes.str() : json::fixUTF8(Bytes);
}

template <typename Maybe> static decltype(auto) require(Maybe &&Found, const Twine &Wanted) {
  if (!Found)
    badRequest("expected " + Wanted);
  return *Found;
}

const json::Array &Field::array() const { return require(Value.getAsArray(), "an array"); }
size_t Field::size() const { return array().size(); }
int64_t Field::integer() const { return require(Value.getAsInteger(), "an integer"); }
bool Field::boolean() const { return require(Value.getAsBoolean(), "a boolean"); }
StringRef Field::text() const { return require(Value.getAsString(), "a string"); }

Field Field::operator[](StringRef Key) const {
  return Field(require(require(Value.getAsObject(), "an object").get(Key), Key));
}

Field Field::operator[](size_t Index) const {
  if (Index >= size())
    badRequest("expected a longer array");
  return Field(array()[Index]);
}

bool Field::has(StringRef Key) const {
  const json::Value *Found = require(Value.getAsObject(), "an object").get(Key);
  return Found && !Field(*Found).isNull();
}

// A suite adds the field NAME to the declaration by a handler for "hello.NAME".
static Answer declare(Field Request) {
  json::Object Declaration{{"protocol", 1},
                           {"name", "LLVM"},
                           {"version", LLVM_VERSION_STRING},
                           {"llvm_version", LLVM_VERSION_MAJOR},
                           {"level", "exact"},
                           {"as_ir", json::Array(suitesWantingIR())}};
  json::Array Operations;
  for (const auto &Entry : handlers()) {
    StringRef Name = Entry.getKey();
    if (Name.consume_front("hello."))
      Declaration[Name] = cantFail(Entry.getValue()(Request));
    else if (Name != "hello")
      Operations.push_back(Name);
  }
  Declaration["operations"] = std::move(Operations);
  if (coverage())
    Declaration["coverage"] = coverage()->numbering();
  return Declaration;
}

static Operation Hello("hello", declare);

static json::Value reply(Field Request) {
  Operation::Handler Handle = handlers().lookup(Request["op"].text());
  if (!Handle)
    badRequest("unknown operation " + Request["op"].text());
  json::Object Reply{{"id", Request["id"].integer()}};
  Coverage *Watching = Request.has("coverage") ? coverage() : nullptr;
  if (Watching) {
    Points Again;
    for (Field Point : Request["coverage"])
      Again.push_back(Point.integer());
    Watching->begin(Again);
  } else if (coverage()) {
    coverage()->passOver();
  }
  Answer Result = Handle(Request);
  Points Reached = Watching ? Watching->end() : Points();
  if (!Reached.empty())
    Reply["coverage"] = json::Array(Reached);
  if (Result)
    Reply["answer"] = std::move(*Result);
  else
    Reply["unsupported"] = jsonText(toString(Result.takeError()));
  return Reply;
}

} // namespace llconform

// The arguments are LLVM's own options, such as -force-vector-width=4.
int main(int Count, char **Arguments) {
#ifdef __GLIBC__
  // Or the heap is given back to the system after one request, and fetched again for the next.
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
#endif

  // Passes may print. Replies get a descriptor of their own, and all else goes to stderr.
  raw_fd_ostream Replies(dup(STDOUT_FILENO), /*shouldClose=*/true);
  dup2(STDERR_FILENO, STDOUT_FILENO);

  if (!cl::ParseCommandLineOptions(Count, Arguments, "", &errs()))
    return 2;

  char *Line = nullptr;
  size_t Capacity = 0;
  for (ssize_t Length; (Length = getline(&Line, &Capacity, stdin)) > 0;) {
    Expected<json::Value> Request = json::parse(StringRef(Line, Length));
    if (!Request)
      llconform::badRequest(toString(Request.takeError()));
    Replies << llconform::reply(llconform::Field(*Request)) << '\n';
    // At once, so that a crash in the next case cannot take this answer with it.
    Replies.flush();
  }
  std::free(Line);
}
