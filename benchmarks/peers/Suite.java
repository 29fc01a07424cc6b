import com.klarna.hiverunner.HiveShell;
import com.klarna.hiverunner.StandaloneHiveRunner;
import com.klarna.hiverunner.annotations.HiveSQL;
import java.util.Arrays;
import java.util.TreeSet;
import org.junit.Assert;
import org.junit.Test;
import org.junit.runner.RunWith;

/** The benchmark's cases for HiveRunner. suites.py fills in the two comments. */
@RunWith(StandaloneHiveRunner.class)
public class Suite {
  @HiveSQL(files = {})
  private HiveShell shell;

  private void check(String query, String... expected) {
    shell.execute("CREATE TABLE plays (artist string, seconds int)");
    shell.insertInto("default", "plays")/*ROWS*/.commit();
    Assert.assertEquals(new TreeSet<>(Arrays.asList(expected)), new TreeSet<>(shell.executeQuery(query)));
  }

  /*TESTS*/
}
